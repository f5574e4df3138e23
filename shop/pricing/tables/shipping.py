from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import ceil
from typing import Any

from django.db.models import FilteredRelation
from django.utils.translation import gettext as _

from shop.accounts import postcodes, regions
from shop.core.errors import ShopError
from shop.pricing.models import ShippingMethod, ShippingZone
from shop.pricing.policies import Place, Rate, Sale

#: How far a zone reaches. Of those that an address lies in, the least is the most specific.
Reach = tuple[float, ...]
POSTCODES, REGIONS, COUNTRIES, ELSEWHERE = range(4)

Zones = dict[ShippingZone, list[ShippingMethod]]


class ShippingTable:
    def rates(self, sale: Sale) -> list[Rate]:
        """None while the shop has no method at all."""
        every = zones()
        if not any(every.values()):
            return []
        if not (methods := methods_for(sale.to, every)):
            is_near = any(sale.to.country in zone.countries for zone in every if every[zone])
            sorry = (
                _("We do not ship to that part of the country. Choose another address.")
                if is_near
                else _("We do not ship to that country. Choose another address.")
            )
            raise ShopError("no_shipping", sorry, field="address")
        if not (rates := rates_of(methods, sale.grams)):
            raise ShopError("too_heavy", _("That is too heavy for one order. Split it in two."))
        return rates


def zones() -> Zones:
    """Each with its methods, in one query."""
    every: Zones = {}
    rows: Any = ShippingZone.objects.annotate(method=FilteredRelation("methods"))
    for zone in rows.select_related("method").order_by("pk", "method__pk"):
        method = getattr(zone, "method", None)
        every.setdefault(zone, []).extend([method] if method else [])
    return every


def methods_for(place: Place, every: Zones) -> list[ShippingMethod]:
    """The deliveries of the most specific zones, and the pick-ups of any that the place is in.

    A zone with no method shuts its places out. One with pick-up alone leaves delivery to the next.
    """
    around = {zone: reach for zone in every if (reach := _reach(zone, place))}
    deciding = [
        reach
        for zone, reach in around.items()
        if not (every[zone] and all(each.is_pickup for each in every[zone]))
    ]
    nearest = min(deciding, default=(ELSEWHERE,))
    return [
        method
        for zone, reach in around.items()
        for method in every[zone]
        if reach == nearest or (method.is_pickup and zone.countries)
    ]


def rates_of(methods: Iterable[ShippingMethod], grams: int) -> list[Rate]:
    return [
        Rate(
            each.pk,
            each.name,
            each.price + each.per_kg * ceil(grams / 1000),
            each.free_above,
            days=each.days,
            pickup=each.pickup,
            per_kg=each.per_kg,
        )
        for each in methods
        if each.max_grams is None or grams <= each.max_grams
    ]


def _reach(zone: ShippingZone, place: Place) -> Reach | None:
    """None if the place lies outside it."""
    if not zone.countries:
        return (ELSEWHERE,)
    if place.country not in zone.countries:
        return None
    reach: Reach = (COUNTRIES,)
    if zone.regions:
        # A province is more specific than the region that it is a part of.
        wanted = zone.region_codes
        levels = [n for n, code in enumerate(_regions_of(place)) if code in wanted]
        if not levels:
            return None
        reach = (REGIONS, levels[0])
    if zone.postcodes:
        fits = [each.breadth for each in _patterns(zone.postcodes) if each.matches(place.postcode)]
        return (POSTCODES, *min(fits)) if fits and place.postcode else None
    return reach


def _regions_of(place: Place) -> list[str]:
    named = regions.region_code(place.country, place.region)
    implied = regions.by_postcode(place.country, place.postcode)
    by_postcode = regions.around(place.country, implied.code) if implied else []
    return (
        regions.around(place.country, named) if named and named not in by_postcode else by_postcode
    )


@lru_cache(maxsize=256)
def _patterns(text: str) -> Sequence[postcodes.Pattern]:
    return postcodes.patterns(text)
