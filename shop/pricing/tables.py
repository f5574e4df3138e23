"""The default policies: the tax rates and shipping methods that staff enter."""

from decimal import Decimal
from math import ceil

from django.utils.translation import gettext as _

from shop.core.errors import Invalid, ShopError
from shop.pricing.models import ShippingMethod, ShippingZone, TaxRate
from shop.pricing.policies import Place, Rate, Sale, TaxRates
from shop.pricing.regions import region_code
from shop.sales.models import STANDARD_TAX_CLASS


class TaxTable:
    def rates(self, sale: Sale) -> TaxRates:
        """A class with no rate is not taxed."""
        rows, untaxed = _rows_for(sale.to), TaxRate(percent=Decimal(0))
        standard = rows.get(STANDARD_TAX_CLASS, untaxed)
        return TaxRates(
            items=[rows.get(item.tax_class, untaxed).percent for item in sale.items],
            shipping=(standard if standard.on_shipping else untaxed).percent,
        )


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


def _rows_for(place: Place) -> dict[str, TaxRate]:
    rates = TaxRate.objects.filter(country=place.country).order_by("region")
    code = region_code(place.country, place.region) if any(each.region for each in rates) else ""
    if code is None:
        raise Invalid(
            "unknown_region",
            _("Tax there depends on the state or region. Give its full name or its code."),
            field="address",
        )
    return {rate.tax_class: rate for rate in rates if rate.region in ("", code)}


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
