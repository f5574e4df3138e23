"""A change in a few words, for the preview."""

from collections.abc import Iterator
from typing import Any

from django.template.defaultfilters import truncatechars
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from shop.core import money, spreadsheets
from shop.sales import options
from shop.sales.importing.changes import Edit, ProductChange
from shop.sales.importing.report import Example
from shop.sales.models import Product, Variant

MAX_DETAILS = 8
_UNSHOWN = ("handle", "source", "source_sku", "position")


def describe(change: ProductChange) -> Example:
    details = list(_changed(change) if change.product.old else _new(change))
    if len(details) > MAX_DETAILS:
        details[MAX_DETAILS:] = [_("And %d more.") % (len(details) - MAX_DETAILS)]
    name = change.product.old.get("name") or change.listing.name
    return Example(change.listing.row, name, details)


def _new(change: ProductChange) -> Iterator[str]:
    variants, pictures = len(change.variants), len(change.pictures)
    stated = (
        edit.new.get("sale_price") or edit.new.get("regular_price") for edit in change.variants
    )
    prices = sorted(price for price in stated if price is not None)
    parts = [
        " – ".join(map(money.display, dict.fromkeys(prices[:1] + prices[-1:]))),
        ngettext("%d variant", "%d variants", variants) % variants if variants > 1 else "",
        ngettext("%d picture", "%d pictures", pictures) % pictures,
        _("draft") if change.product.new.get("status") == Product.Status.DRAFT else "",
    ]
    yield ", ".join(filter(None, parts))


def _changed(change: ProductChange) -> Iterator[str]:
    yield from _differences(Product, change.product)
    for edit in (*change.variants, *change.retired):
        label = _short(options.display((edit.new | edit.old).get("options", [])))
        if not edit.old:
            yield _("New variant: %s") % label
        else:
            yield from (f"{label} · {x}" if label else x for x in _differences(Variant, edit))
    if any(edit.old and "position" in edit.new for edit in change.variants):
        yield _("The order of variants")
    if change.recategorised:
        paths = ", ".join(" > ".join(path) for path in change.listing.categories or [])
        yield _("Categories: %s") % (_short(paths) or _("none"))
    if change.dropped_pictures or any(edit.new for edit in change.pictures.values()):
        yield _("Pictures")


def _differences(model: Any, edit: Edit) -> Iterator[str]:
    for name, value in edit.new.items():
        field = model._meta.get_field(name)
        title = field.verbose_name[:1].upper() + field.verbose_name[1:]
        if name in ("description", "picture"):
            yield title
        elif name not in _UNSHOWN:
            yield f"{title}: {_shown(field, edit.old[name])} → {_shown(field, value)}"


def _shown(field: Any, value: Any) -> str:
    if value in (None, "", []):
        return _("none")
    if isinstance(value, bool):
        return _("yes") if value else _("no")
    if field.name.endswith("_price"):
        return money.display(value)
    if field.name.startswith("sale_"):
        return spreadsheets.moment(value)
    if field.name == "options":
        return _short(options.display(value))
    return _short(dict(field.flatchoices).get(value, value))


def _short(text: object) -> str:
    return truncatechars(str(text), 60)
