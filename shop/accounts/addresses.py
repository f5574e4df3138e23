"""What an address needs in each country, and the one check that every surface makes."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from typing import Any

import i18naddress
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_countries import countries
from stdnum import vatin
from stdnum.exceptions import ValidationError
from stdnum.util import get_cc_module

from shop.accounts import postcodes, regions
from shop.accounts.models import Postal
from shop.core.errors import Invalid

#: Where everybody writes the region. The post asks for it in more, but people leave it out.
NEED_A_REGION = {"AU", "BR", "CA", "CN", "IN", "JP", "MX", "US"}
#: Where the list of regions is sound enough to refuse one that is not on it.
HAVE_SURE_REGIONS = NEED_A_REGION | {"ES", "IT"}
#: The post counts the town as part of the street there, but a carrier's form asks for it.
NEED_A_CITY = {"CO", "ID", "JP"}

LABELS = {
    "area": gettext_lazy("Area"),
    "city": gettext_lazy("City"),
    "county": gettext_lazy("County"),
    "department": gettext_lazy("Department"),
    "district": gettext_lazy("District"),
    "eircode": gettext_lazy("Eircode"),
    "emirate": gettext_lazy("Emirate"),
    "island": gettext_lazy("Island"),
    "oblast": gettext_lazy("Region"),
    "parish": gettext_lazy("Parish"),
    "pin": gettext_lazy("PIN code"),
    "post_town": gettext_lazy("Town or city"),
    "postal": gettext_lazy("Postcode"),
    "prefecture": gettext_lazy("Prefecture"),
    "province": gettext_lazy("Province"),
    "state": gettext_lazy("State"),
    "suburb": gettext_lazy("Suburb"),
    "zip": gettext_lazy("ZIP code"),
}


class BadAddress(Invalid):
    def __init__(self, faults: Mapping[str, str]) -> None:
        super().__init__("invalid", " ".join(faults.values()), field=next(iter(faults)))
        #: A sentence for each field at fault.
        self.faults = dict(faults)


@dataclass(frozen=True)
class Layout:
    """How a country's addresses give the city, the region and the postcode."""

    #: The fields that are used, in the order in which they are written.
    used: tuple[str, ...]
    required: frozenset[str]
    labels: Mapping[str, Any]
    postcode: re.Pattern[str] | None
    examples: tuple[str, ...]


@cache
def layout(country: str) -> Layout:
    """For one of `countries`."""
    rules = i18naddress.get_validation_rules({"country_code": country})
    marks = {"C": "city", "S": "region", "Z": "postcode"}
    used = [marks[each] for each in re.findall("%([CSZ])", rules.address_latin_format)]
    needs = {
        "city": "city" in rules.required_fields or country in NEED_A_CITY,
        "region": country in NEED_A_REGION,
        "postcode": "postal_code" in rules.required_fields,
    }
    required = [name for name, is_needed in needs.items() if is_needed]
    return Layout(
        used=tuple(dict.fromkeys([*(each for each in required if each not in used), *used])),
        required=frozenset(required),
        labels={
            "city": LABELS[rules.city_type],
            "region": LABELS.get(rules.country_area_type, LABELS["province"]),
            "postcode": LABELS[rules.postal_code_type],
        },
        postcode=next(iter(rules.postal_code_matchers), None),
        examples=tuple(rules.postal_code_examples),
    )


def checked(given: Mapping[str, Any]) -> dict[str, str]:
    """All the fields of an address, as they are kept. Raises `BadAddress`.

    Words stay as they were written. Codes are put as the post or the tax office has them.
    """
    address = {name: str(given.get(name) or "").strip() for name in Postal.FIELDS}
    country = address["country"]
    if country not in countries:
        raise BadAddress({"country": _("Choose a country.")})
    faults = {}
    for name, check in _CHECKS.items():
        try:
            address[name] = check(address[name], country)
        except ValueError as fault:
            faults[name] = str(fault)
    postcode = "" if "postcode" in faults else address["postcode"]
    implied = regions.by_postcode(country, postcode) if country in HAVE_SURE_REGIONS else None
    is_known = regions.region_code(country, address["region"]) is not None
    if implied and not is_known and country not in NEED_A_REGION:
        # Tax and shipping may go by it.
        address["region"] = implied.written
        faults.pop("region", None)
    elif implied and not is_known and address["region"]:
        faults["region"] = _unknown_region(address["region"], implied.name)
    elif postcode and (misfit := _misfit(postcode, address["region"], country, implied)):
        faults["postcode"] = misfit
    if faults:
        raise BadAddress(faults)
    return address


def fault_of(address: Postal) -> str:
    """What is wrong with one that was stored before addresses were checked. Empty if nothing."""
    try:
        checked(address.postal())
    except BadAddress as refusal:
        return refusal.message
    return ""


def tidy_postcode(typed: str, country: str) -> str | None:
    """ "SW1A 1AA" for "sw1a1aa". None if the country has no such postcode."""
    form = layout(country)
    if form.postcode is None:
        return typed
    parts = postcodes.words(typed.replace("〒", "").replace(".", ""))
    whole = "".join(parts)
    # People put the country in front, as in "D-10115". Latvia's postcodes need it.
    for code in (whole, re.sub("^[A-Z]{1,3}(?=[0-9]{3})", "", whole), country + whole):
        spellings = [" ".join(parts)] if len(parts) > 1 and code == whole else []
        for example in form.examples:
            if split := re.search("([ -])([^ -]+)$", example):
                end = len(split[2])
                spellings.insert(0, code[:-end] + split[1] + code[-end:])
        for each in [*spellings, code]:
            if each.isascii() and form.postcode.fullmatch(each):
                return each
    return None


def tidy_region(typed: str, country: str) -> str:
    """For a region by itself. Raises `BadAddress`."""
    try:
        return _region(typed, country)
    except ValueError as fault:
        raise BadAddress({"region": str(fault)}) from None


def _city(city: str, country: str) -> str:
    if not city and "city" in layout(country).required:
        raise ValueError(_("Which town or city is it in?"))
    return city


def _region(region: str, country: str) -> str:
    if not region and country in NEED_A_REGION:
        raise ValueError(_("%s is missing. Please add it.") % layout(country).labels["region"])
    if not region or country not in HAVE_SURE_REGIONS:
        return region
    if regions.region_code(country, region) is None:
        names = [each.name for each in regions.listed(country).values()]
        raise ValueError(_unknown_region(region, *get_close_matches(region.title(), names, n=1)))
    found = regions.find(country, region)
    is_code = found and found.written.isupper() and found.written == region.upper()
    return region.upper() if is_code else region


def _unknown_region(typed: str, likely: str = "") -> str:
    if likely:
        words = _("We don’t know “%(typed)s”. Did you mean %(likely)s?")
        return words % {"typed": typed, "likely": likely}
    return _("We don’t know “%s” in that country. Please check the spelling.") % typed


def _postcode(postcode: str, country: str) -> str:
    form = layout(country)
    is_needed = "postcode" in form.required
    if not (postcode or is_needed):
        return ""
    if postcode and (tidy := tidy_postcode(postcode, country)):
        return tidy
    names = {"label": form.labels["postcode"], "example": next(iter(form.examples), "")}
    if not postcode:
        raise ValueError(_("%(label)s is missing. Please add it, such as %(example)s.") % names)
    words = _("%(label)s “%(typed)s” doesn’t look right. It should be like %(example)s.")
    advice = "" if is_needed else " " + _("You can also leave it empty.")
    raise ValueError(words % (names | {"typed": postcode}) + advice)


def _misfit(postcode: str, region: str, country: str, implied: regions.Region | None) -> str:
    code = regions.region_code(country, region)
    if country not in HAVE_SURE_REGIONS or code is None:
        return ""
    # The region may be a larger one, such as Catalonia.
    within = [
        each
        for each in regions.listed(country).values()
        if code in regions.around(country, each.code)
    ]
    if not within or any(not each.starts or each.has(postcode) for each in within):
        return ""
    names = {"postcode": postcode, "region": regions.name_of(country, code)}
    if implied:
        words = _("%(postcode)s is in %(other)s, not %(region)s. Please check both.")
        return words % (names | {"other": implied.name})
    return _("%(postcode)s is not in %(region)s. Please check both.") % names


def _vat_number(typed: str, country: str) -> str:
    """With its country's prefix. Only its form and check digits are known, not who holds it."""
    number = re.sub(r"[\s.,/-]", "", typed).upper()
    if not number:
        return ""
    if number.isascii():
        # Monaco's are French.
        for each in (number, ("FR" if country == "MC" else country) + number):
            with suppress(ValidationError):
                return re.sub("^GR", "EL", vatin.validate(each))
        if not get_cc_module(country, "vat") and not _has_vat_prefix(number):
            return typed
    raise ValueError(_("That VAT number doesn’t look right. Please check it, or leave it empty."))


def _has_vat_prefix(number: str) -> bool:
    try:
        vatin.compact(number)
    except ValidationError:
        return False
    return True


_CHECKS = {"city": _city, "region": _region, "postcode": _postcode, "vat_number": _vat_number}
