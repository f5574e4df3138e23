"""For a migration of the orders, which imports it from here."""

from shop.accounts.regions import region_code

__all__ = ["region_code"]
