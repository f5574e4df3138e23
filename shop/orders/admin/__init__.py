from shop.orders.admin.orders import DocumentAdmin, OrderAdmin

__all__ = ["DocumentAdmin", "OrderAdmin"]
