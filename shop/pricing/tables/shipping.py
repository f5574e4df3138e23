from math import ceil

from django.utils.translation import gettext as _

from shop.core.errors import ShopError
from shop.pricing.models import ShippingMethod, ShippingZone
from shop.pricing.policies import Rate, Sale


class ShippingTable:
    def rates(self, sale: Sale) -> list[Rate]:
        kilos = ceil(sale.grams / 1000)
        rates = [
            Rate(each.pk, each.name, each.price + each.per_kg * kilos, each.free_above)
            for each in _methods_for(sale.to.country)
            if each.max_grams is None or sale.grams <= each.max_grams
        ]
        if not rates:
            raise ShopError("too_heavy", _("That is too heavy for one order. Split it in two."))
        return rates


def _methods_for(country: str) -> list[ShippingMethod]:
    methods = ShippingMethod.objects.select_related("zone")
    if not methods:
        # A shop that has not set up shipping can still sell.
        return [ShippingMethod(name=_("Standard delivery"))]
    if named := [method for method in methods if country in method.zone.countries]:
        return named
    closed = any(country in zone.countries for zone in ShippingZone.objects.filter(methods=None))
    if not closed and (rest := [method for method in methods if not method.zone.countries]):
        return rest
    raise ShopError(
        "no_shipping", _("We do not ship to that country. Choose another address."), field="address"
    )
