from shop.pricing.admin import shipping, taxes

__all__ = ["shipping", "taxes"]
