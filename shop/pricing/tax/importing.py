"""Tax rates from a file in WooCommerce's format. See docs/reference/csv.md."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache, partial
from pathlib import Path

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _
from django_countries import countries

from shop.core import bulk, numbers, spreadsheets
from shop.core.models import Shop
from shop.core.sheets import BadFile, Finding, Row, Sheet
from shop.pricing.models import TaxArea, TaxRate
from shop.pricing.models.taxes import listed_region
from shop.pricing.tax import areas
from shop.sales.models import STANDARD_TAX_CLASS, TaxClass

MAX_RATES = 200_000
#: It does each of these.
PERMISSIONS = ("pricing.add_taxrate", "pricing.change_taxrate", "pricing.delete_taxrate")
COLUMNS = {
    "country": "Country code, Country",
    "region": "State code, State, Region, Province",
    "postcodes": "Postcode / ZIP, ZIP / Postcode, Postcode, Postcodes, Postal code, ZIP, ZIP code",
    "cities": "City, Cities",
    "percent": "Rate %, Tax rate, Percent",
    "name": "Tax name, Name",
    "priority": "Priority",
    "compound": "Compound",
    "on_shipping": "Shipping, On shipping",
    "tax_class": "Tax class, Class",
}
#: What a file can change of a rate that the shop has.
_TERMS = ("name", "percent", "compound", "on_shipping")
_STORED = (*COLUMNS, "identity")


@dataclass
class Outcome:
    new: int = 0
    changed: int = 0
    unchanged: int = 0
    deleted: int = 0
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        counts = _(
            "Tax rates: %(new)d new, %(changed)d changed, %(unchanged)d unchanged, "
            "%(deleted)d deleted."
        )
        return counts % vars(self)


def import_rates(path: Path, *, replace: bool = False, dry_run: bool = False) -> Outcome:
    """A row changes the rate that has its place, class and priority, or else adds one.

    With `replace`, the countries and regions in the file lose their other rates.
    """
    sheet = Sheet(path, COLUMNS, required=["country", "percent"])
    rates: dict[str, TaxRate] = {}
    for row, rate in _read(sheet):
        if rates.setdefault(rate.identity, rate).tax != rate.tax:
            row.note("percent", _("An earlier row has this place, class and priority. It is used."))
        if len(rates) > MAX_RATES:
            raise BadFile(Finding(_("The file has over %d rows. Split it.") % MAX_RATES))
    Shop.current()
    with transaction.atomic():
        # Two imports at once would each add what the other does.
        Shop.objects.select_for_update(no_key=True).get()
        outcome = _store(rates, replace)
        transaction.set_rollback(dry_run)
    outcome.notes = [str(note) for note in sheet.notes]
    return outcome


def _store(rates: dict[str, TaxRate], replace: bool) -> Outcome:
    changed, gone = [], []
    places = {(str(rate.country), rate.region) for rate in rates.values()}
    known = TaxRate.objects.filter(country__in={country for country, _region in places})
    new = dict(rates)
    for pk, identity, country, region, *terms in known.order_by().values_list(
        "pk", "identity", "country", "region", *_TERMS
    ):
        if (rate := new.pop(identity, None)) is None:
            gone += [pk] if replace and (country, region) in places else []
        elif terms != [getattr(rate, name) for name in _TERMS]:
            changed.append(rate)
    for start in range(0, len(gone), spreadsheets.BATCH):
        TaxRate.objects.filter(pk__in=gone[start : start + spreadsheets.BATCH]).delete()
    TaxRate.objects.bulk_create(
        changed,
        spreadsheets.BATCH,
        update_conflicts=True,
        update_fields=_TERMS,
        unique_fields=["identity"],
    )
    rows = [{name: vars(rate)[name] for name in _STORED} for rate in new.values()]
    made = zip(bulk.create(TaxRate, rows), new.values(), strict=True)
    bulk.create(TaxArea, [{"rate_id": pk, "key": k} for pk, rate in made for k in rate.area_keys()])
    return Outcome(len(new), len(changed), len(rates) - len(new) - len(changed), len(gone))


def _read(sheet: Sheet) -> Iterator[tuple[Row, TaxRate]]:
    # A large file says the same few things again and again.
    country_of, region_of = cache(_country), cache(listed_region)
    class_of = cache(partial(TaxClass.resolve, names=TaxClass.names()))
    for row in sheet:
        rate = TaxRate(
            name=" ".join(row["name"].split()),
            cities=areas.tidy_cities(row["cities"]),
            compound=bool(row.flag("compound")),
            on_shipping=row.flag("on_shipping") is not False,
        )
        if len(rate.name) > 100:
            row.fault("name", _("It has over %d characters. Shorten it.") % 100)
        with row.checking("country"):
            rate.country = country = country_of(row["country"])
            with row.checking("region"):
                rate.region = region_of(country, row["region"])
            with row.checking("postcodes"):
                rate.postcodes = areas.tidy_postcodes(country, row["postcodes"])
            if not country:
                row.note("country", _("It names no country, so it is charged in every one."))
        with row.checking("percent"):
            rate.percent = _percent(row["percent"])
        with row.checking("priority"):
            rate.priority = _priority(row["priority"] or "1")
        with row.checking("tax_class"):
            rate.tax_class = class_of(row["tax_class"] or STANDARD_TAX_CLASS)
        if not row.faulty:
            rate.identify()
            yield row, rate


def _country(text: str) -> str:
    if text in ("", "*"):
        return ""
    code = {"UK": "GB", "EL": "GR"}.get(text.upper(), text)
    if found := (code.isalpha() and countries.alpha2(code)) or countries.by_name(text):
        return str(found)
    raise ValidationError(_("“%s” is not a country. Give its code, such as US.") % text[:40])


def _percent(text: str) -> Decimal:
    try:
        # No rate has thousands, so 9,975 is in no doubt.
        number, sign = numbers.read(text, "," if "," in text else ".")
    except ValueError:
        number, sign = Decimal(-1), ""
    if sign not in ("", "%") or not 0 <= number <= 100:
        raise ValidationError(_("“%s” is not a percent from 0 to 100.") % text[:40])
    return round(number, 4)


def _priority(text: str) -> int:
    if not (found := re.fullmatch(r"(\d{1,4})(?:[.,]0+)?", text)):
        raise ValidationError(_("“%s” is not a priority. Write 1, 2 and so on.") % text[:40])
    return int(found[1])
