"""What shipping costs and how long it takes, before there is an order or even a cart."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from django.conf import settings
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _
from django_countries import countries

from shop.accounts import addresses, regions
from shop.accounts.models import User
from shop.core.errors import Invalid, ShopError
from shop.core.models import Shop
from shop.pricing.destinations import Unavailable, shipping_rates
from shop.pricing.lines import in_order
from shop.pricing.models import ShippingZone
from shop.pricing.policies import Item, Place, Rate, Sale
from shop.pricing.tables import shipping as table

MAX_ZONES = 10


@dataclass(frozen=True)
class Estimate:
    #: Each way to ship, with the place that it is for, in words.
    ways: list[tuple[str, Rate]] = field(default_factory=list)
    note: str = ""


def uses_table() -> bool:
    return import_string(settings.SHOP_SHIPPING) is table.ShippingTable


def place_asked(customer: User | None, country: str, region: str, postcode: str) -> Place | None:
    """As much of a place as was given, or else the customer's own address."""
    own = customer.addresses.first() if customer and not country else None
    if not (country or region or postcode):
        return Place.of(own) if own else None
    if not (
        country := country or _likely_country(str(own.country if own else ""), region, postcode)
    ):
        raise Invalid("required", _("Which country is that in?"), field="country")
    if region:
        region = addresses.tidy_region(region, country)
    # Half a postcode, such as SW1A, may well be enough.
    postcode = addresses.tidy_postcode(postcode, country) or postcode.upper()
    return Place(country, region, postcode)


def estimate(
    place: Place | None,
    customer: User | None = None,
    items: Sequence[Item] = (),
    metadata: Mapping[str, Any] | None = None,
) -> Estimate:
    """With no place, or one that is not served, it lists where the shop does ship to."""
    if place is None and not uses_table() and (home := Shop.current().country):
        place = Place(str(home))
    sale = Sale(place or Place(""), tuple(items), customer, metadata or {})
    if place is None:
        return _everywhere(sale)
    where = _in_words(place)
    try:
        ways = [(where, rate) for rate in in_order(shipping_rates(sale))]
    except Unavailable:
        raise
    except ShopError as refusal:
        if refusal.code != "no_shipping" or not uses_table():
            return Estimate(note=refusal.message)
        if parts := _parts_of(sale):
            return Estimate(parts, _("We ship only to these parts of %s.") % where)
        served = _everywhere(sale)
        sorry = _("Sorry, we don’t ship to %s. Here is where we do.") % where
        return replace(served, note=sorry) if served.ways else served
    if parts := _parts_of(sale):
        return Estimate(ways + parts, _("It differs from place to place. A postcode settles it."))
    return Estimate(ways)


def _everywhere(sale: Sale) -> Estimate:
    if not uses_table():
        return Estimate(note=_("Tell us the country, and we’ll work it out."))
    every = table.zones()
    if not (served := sum(map(bool, every.values()))):
        return Estimate(note=_("We can’t take orders yet: shipping is not set up."))
    more = _("We ship to more places too. Tell us yours.") if served > MAX_ZONES else ""
    return Estimate(_by_zone(every, every, sale), more)


def _parts_of(sale: Sale) -> list[tuple[str, Rate]]:
    """The rates of the smaller zones that a place with no postcode may lie in."""
    if sale.to.postcode or not uses_table():
        return []
    every = table.zones()
    return _by_zone([zone for zone in every if _may_lie_in(zone, sale.to)], every, sale)


def _likely_country(own: str, region: str, postcode: str) -> str:
    """The customer's, the shop's, or the first that it ships to, in which this place could be."""
    served = (str(each) for zone in ShippingZone.objects.all() for each in zone.countries)
    for country in filter(None, dict.fromkeys([own, str(Shop.current().country), *served])):
        has_region = not region or regions.region_code(country, region)
        has_postcodes = addresses.layout(country).postcode
        if has_region and (
            not postcode or (has_postcodes and addresses.tidy_postcode(postcode, country))
        ):
            return country
    return ""


def _may_lie_in(zone: ShippingZone, place: Place) -> bool:
    if place.country not in zone.countries:
        return False
    if zone.regions and (code := regions.region_code(place.country, place.region)):
        is_within = not set(regions.around(place.country, code)).isdisjoint(zone.region_codes)
        return is_within and bool(zone.postcodes)
    return bool(zone.regions or zone.postcodes)


def _by_zone(
    some: Iterable[ShippingZone], every: table.Zones, sale: Sale
) -> list[tuple[str, Rate]]:
    served = sorted((each for each in some if every[each]), key=lambda each: not each.countries)
    alone = _("Everywhere") if len(every) == 1 else ""
    return [
        (alone if alone and not zone.countries else zone.where, rate)
        for zone in served[:MAX_ZONES]
        for rate in in_order(table.rates_of(every[zone], sale.grams))
    ]


def _in_words(place: Place) -> str:
    code = regions.region_code(place.country, place.region)
    region = regions.name_of(place.country, code) if code else place.region
    town = " ".join(filter(None, [place.city or region, place.postcode]))
    return ", ".join(filter(None, [town, str(countries.name(place.country))]))
