import re
from collections.abc import Iterable, Sequence
from operator import attrgetter

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from shop.accounts.regions import around, region_code
from shop.core.errors import Invalid
from shop.pricing.models import TaxArea, TaxRate
from shop.pricing.policies import AsTheGoods, Item, Percent, Place, Sale, TaxRates
from shop.pricing.tax import areas, territories
from shop.pricing.tax.parts import Stack, combined
from shop.sales.models import STANDARD_TAX_CLASS


class TaxTable:
    def rates(self, sale: Sale) -> TaxRates:
        """A class with no rate is not taxed."""
        rates = _rates_for(sale.to)
        standard = tuple(tax for tax in _stack(rates, STANDARD_TAX_CLASS) if tax.on_shipping)
        items = [Percent(_stack(rates, item.tax_class)) for item in sale.items]
        return TaxRates(items, AsTheGoods(combined(standard)))


def country_wide(country: str, items: Sequence[Item]) -> list[Stack]:
    """The taxes on each item, where no region, postcode or city has its own."""
    rates = _filed_under(areas.keys_of(country, "", "", "")).filter(postcodes="")
    return [_stack(rates, item.tax_class) for item in items]


def _filed_under(keys: set[str]) -> QuerySet[TaxRate]:
    found = TaxArea.objects.filter(key__in=keys).values("rate")
    return TaxRate.objects.filter(pk__in=found).order_by()


def _stack(rates: Iterable[TaxRate], tax_class: str) -> Stack:
    """Of each priority, the first rate."""
    chosen: dict[int, TaxRate] = {}
    for rate in sorted(rates, key=attrgetter("priority")):
        if rate.tax_class == tax_class:
            chosen.setdefault(rate.priority, rate)
    return tuple(rate.tax for rate in chosen.values())


def _rates_for(place: Place) -> list[TaxRate]:
    """Those that name the place most closely come first, in WooCommerce's order."""
    code = region_code(place.country, place.region)
    if code is None and TaxRate.objects.filter(country=place.country, region__gt="").exists():
        raise Invalid(
            "unknown_region",
            _("Tax there depends on the state or region. Give its full name or its code."),
            field="address",
        )
    regions = around(place.country, code) if code else []
    near = _filed_under(areas.keys_for(place.country, regions, place.postcode, place.city))
    rates = [
        rate
        for rate in near
        if areas.has_postcode(rate.postcodes, place.country, place.postcode)
        and areas.has_city(rate.cities, place.city)
    ]
    if territories.is_outside(place.country, place.postcode):
        rates = [rate for rate in rates if _is_local(rate, place.country)]

    def closeness(rate: TaxRate) -> tuple[int, ...]:
        region = [*regions, ""].index(rate.region)
        return not rate.country, region, not rate.postcodes, not rate.cities, rate.pk

    return sorted(rates, key=closeness)


def _is_local(rate: TaxRate, country: str) -> bool:
    """A place outside the VAT area may have a tax of its own, as the Canary Islands have."""
    if postcodes := re.findall(r"\w+", rate.postcodes):
        return all(territories.is_outside(country, each) for each in postcodes)
    return rate.region in territories.OUTSIDE_REGIONS.get(country, ())
