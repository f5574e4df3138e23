from shop.pricing.models.exemptions import TaxExemption
from shop.pricing.models.shipping import ShippingMethod, ShippingZone
from shop.pricing.models.taxes import TaxArea, TaxRate, counted_tax_classes

__all__ = [
    "ShippingMethod",
    "ShippingZone",
    "TaxArea",
    "TaxExemption",
    "TaxRate",
    "counted_tax_classes",
]
