from shop.accounts.regions import region_code

__all__ = ["region_code"]
