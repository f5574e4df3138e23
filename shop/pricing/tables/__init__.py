"""The default policies: the tax rates and shipping methods that staff enter."""

from shop.pricing.tables.shipping import ShippingTable
from shop.pricing.tables.taxes import TaxTable

__all__ = ["ShippingTable", "TaxTable"]
