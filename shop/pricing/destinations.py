"""The shipping methods and tax rates that hold for an address."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from math import ceil

from django.utils.translation import gettext as _

from shop.core.errors import Invalid, ShopError
from shop.core.models import Shop
from shop.core.money import Money
from shop.pricing.lines import Rate
from shop.pricing.models import ShippingMethod, ShippingZone, TaxRate
from shop.pricing.regions import region_code
from shop.sales.models import STANDARD_TAX_CLASS


@dataclass(frozen=True)
class Destination:
    methods: Sequence[ShippingMethod]
    #: By tax class. A class with no rate is not taxed.
    tax_rates: dict[str, Decimal] = field(default_factory=dict)
    shipping_tax_rate: Decimal = Decimal(0)
    includes_tax: bool = False

    def rates(self, grams: int, spend: Money) -> list[Rate]:
        """The ways to deliver an order of that weight and worth, the cheapest first."""
        rates = [
            Rate(method.pk, method.name, _price(method, grams, spend))
            for method in self.methods
            if method.max_grams is None or grams <= method.max_grams
        ]
        if not rates:
            raise ShopError("too_heavy", _("That is too heavy for one order. Split it in two."))
        return sorted(rates, key=lambda rate: rate.price)


def destination(country: str, region: str) -> Destination:
    taxes = _taxes(country, region)
    standard = taxes.get(STANDARD_TAX_CLASS)
    return Destination(
        methods=_methods(country),
        tax_rates={tax_class: rate.percent for tax_class, rate in taxes.items()},
        shipping_tax_rate=standard.percent if standard and standard.on_shipping else Decimal(0),
        includes_tax=Shop.current().prices_include_tax,
    )


def _price(method: ShippingMethod, grams: int, spend: Money) -> Money:
    if method.free_above is not None and spend >= method.free_above:
        return 0
    return method.price + method.per_kg * ceil(grams / 1000)


def _methods(country: str) -> list[ShippingMethod]:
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


def _taxes(country: str, region: str) -> dict[str, TaxRate]:
    rates = TaxRate.objects.filter(country=country).order_by("region")
    code = ""
    if any(rate.region for rate in rates) and not (code := region_code(country, region) or ""):
        raise Invalid(
            "unknown_region",
            _("Tax there depends on the state or region. Give its full name or its code."),
            field="address",
        )
    return {rate.tax_class: rate for rate in rates if rate.region in ("", code)}
