"""The postcodes and cities that a tax rate is for, written as WooCommerce has them."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from i18naddress import get_validation_rules

from shop.accounts.postcodes import Pattern, compact, patterns
from shop.core.sheets import squash

SEPARATOR = "; "
MAX_START = 30
#: Where a postcode of digits has a first part that names an area, as a ZIP code in a ZIP+4.
_FIRST_PART = {"US": 5, "PR": 5, "PT": 4}
#: A spreadsheet makes 501 of 00501. No postcode starts with more zeros.
_MAX_ZEROS = 2


def tidy_postcodes(country: str, text: str) -> str:
    """As they are stored. Empty for any postcode."""
    try:
        listed = patterns(re.sub(r"(?<=\d)\.0+$", "", text))
    except ValueError as error:
        raise ValidationError(str(error), code="invalid") from None
    written = {_written(country, each) for each in listed}
    return "" if "*" in written else SEPARATOR.join(sorted(written))


def tidy_cities(text: str) -> str:
    typed = [" ".join(each.split()) for each in re.split(r"[;\n]", text)]
    return "" if "*" in typed else SEPARATOR.join(sorted(set(filter(None, typed))))


def city_names(listed: str) -> list[str]:
    return sorted({_plain(each) for each in listed.split(SEPARATOR) if each})


def has_postcode(listed: str, country: str, postcode: str) -> bool:
    spellings = postcode, compact(postcode)[: _FIRST_PART.get(country)]
    return not listed or any(each.matches(one) for each in patterns(listed) for one in spellings)


def has_city(listed: str, city: str) -> bool:
    return not listed or _plain(city) in city_names(listed)


def keys_of(country: str, region: str, postcodes: str, cities: str) -> set[str]:
    """What a rate is filed under. One is among the `keys_for` each address that it covers."""
    starts = [*map(_start, patterns(postcodes))] or [*map(_city_start, city_names(cities))] or [""]
    return {f"{country}|{region}|{start}" for start in starts}


def keys_for(country: str, regions: Sequence[str], postcode: str, city: str) -> set[str]:
    """These few find an address's rates, however many the shop has."""
    code = compact(postcode)[:MAX_START]
    starts = [*(code[:size] for size in range(len(code) + 1)), _city_start(_plain(city))]
    places = ["|", *(f"{country}|{region}" for region in ("", *regions))]
    return {f"{place}|{start}" for place in places for start in starts}


def _city_start(name: str) -> str:
    return f"@{name[:MAX_START]}"


def _plain(city: str) -> str:
    """As cities are compared: "Montréal" is "MONTREAL"."""
    return squash(re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", city)))


def _start(pattern: Pattern) -> str:
    """How all its postcodes start."""
    low, high = pattern.low, pattern.high
    shared = next((n for n, (a, b) in enumerate(zip(low, high, strict=False)) if a != b), len(low))
    # PA2...PA20 holds PA5.
    return low[:shared] if len(low) == len(high) else low[:shared].rstrip("0123456789")


def _written(country: str, pattern: Pattern) -> str:
    if pattern.is_prefix:
        return f"{pattern.low}*"
    return "...".join(dict.fromkeys(_whole(country, end) for end in (pattern.low, pattern.high)))


def _whole(country: str, postcode: str) -> str:
    """With the zeros that a spreadsheet dropped."""
    if not (lengths := _lengths(country)):
        return postcode
    for length in lengths:
        if postcode.isdigit() and 0 <= length - len(postcode) <= _MAX_ZEROS:
            return postcode.zfill(length)
    message = _("“%s” is not a postcode there. For all that start alike, end with *.")
    raise ValidationError(message % postcode, code="invalid")


@cache
def _lengths(country: str) -> list[int]:
    """Those of a country's postcodes, if they are all digits."""
    try:
        rules = get_validation_rules({"country_code": country})
    except ValueError:
        return []
    examples = [compact(each) for each in rules.postal_code_examples]
    if not examples or not all(each.isdigit() for each in examples):
        return []
    return sorted({*map(len, examples), _FIRST_PART.get(country, len(examples[0]))})
