from shop.orders.admin.orders import DocumentAdmin, OrderAdmin
from shop.orders.admin.taxes import TaxExemptionAdmin

__all__ = ["DocumentAdmin", "OrderAdmin", "TaxExemptionAdmin"]
