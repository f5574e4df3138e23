"""States and regions, however an address spells them."""

from functools import cache

import pycountry
from django.utils.text import slugify


def region_code(country: str, region: str) -> str | None:
    """ "CA" for "California", "ca", "C.A." or "US-CA". None for a region that ISO 3166-2 lacks."""
    return _spellings(country).get(slugify(region))


@cache
def _spellings(country: str) -> dict[str, str]:
    spellings: dict[str, str] = {}
    for region in pycountry.subdivisions.get(country_code=country) or ():
        code = region.code.partition("-")[2]
        spellings |= {slugify(each): code for each in (region.name, region.code, code)}
    spellings.pop("", None)
    return spellings
