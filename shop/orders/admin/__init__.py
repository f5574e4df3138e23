from shop.orders.admin.orders import DocumentAdmin, OrderAdmin
from shop.orders.admin.past import PastOrderAdmin
from shop.orders.admin.taxes import TaxExemptionAdmin

__all__ = ["DocumentAdmin", "OrderAdmin", "PastOrderAdmin", "TaxExemptionAdmin"]
