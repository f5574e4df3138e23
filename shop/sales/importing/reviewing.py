"""What the report says of a change: faults that only the shop can show, notes and totals."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from shop.sales.importing.changes import Edit, ProductChange
from shop.sales.importing.columns import Columns
from shop.sales.importing.describing import describe
from shop.sales.importing.listings import MAX_CATEGORIES, MAX_PICTURES, MAX_VARIANTS
from shop.sales.importing.report import MAX_EXAMPLES, Report, Totals
from shop.sales.services import is_over


def review(change: ProductChange, columns: Columns, report: Report) -> bool:
    """Put a change in the report, and say whether there is anything to write."""
    listing = change.listing
    if listing.excuse and not change.product.old:
        report.skipped.add(listing.skipped_as(), listing.row)
        return False
    for row, key, message in _faults(change, columns):
        report.faults.add(message, row, columns.header(key) or key)
    for row, message in _notes(change):
        report.notes.add(message, row)
    for edit in (*change.variants, *change.retired):
        _count(report.variants, edit, changed=bool(edit.new))
    _count(report.products, change.product, changed=bool(change))
    examples = report.changed if change.product.old else report.new
    if change and len(examples) < MAX_EXAMPLES:
        examples.append(describe(change))
    return bool(change)


def too_large() -> str:
    return _(
        "A product can have up to %(variants)d variants, %(pictures)d pictures and "
        "%(categories)d categories."
    ) % {"variants": MAX_VARIANTS, "pictures": MAX_PICTURES, "categories": MAX_CATEGORIES}


def _faults(change: ProductChange, columns: Columns) -> Iterator[tuple[int, str, str]]:
    listing = change.listing
    if not change.product.old and not listing.name:
        yield listing.row, "name", _("The shop has no such product, and a new one needs a name.")
        return
    unpriced = [] if change.product.old or listing.items else [listing.row]
    for item, edit in zip(listing.items, change.variants, strict=True):
        if not edit.old and "regular_price" not in edit.new:
            unpriced.append(item.row)
    for row in unpriced:
        if "price" in columns:
            yield row, "price", _("The price is missing.")
        else:
            yield row, "price", _("The file has no such column, and what is new needs a price.")
    first_option = next((f"{key}.value" for key in columns.options), "sku")
    nameless = [item for item in listing.items if not all(name for name, _v in item.options or [])]
    for item in nameless:
        yield item.row, first_option, _("The option has a value but no name.")
    for item in [] if nameless else change.unclear:
        if item.options:
            message = _(
                "The product's other variants have other options. Give this one the same, or list "
                "all its variants and use --replace."
            )
            yield item.row, first_option, message
        else:
            message = _(
                "The product has several variants. Give this one's options, or a known SKU."
            )
            yield item.row, "sku", message
    if (
        len(listing.items) > MAX_VARIANTS
        or len(change.pictures) > MAX_PICTURES
        or len(set(listing.categories or [])) > MAX_CATEGORIES
    ):
        yield listing.row, "name", too_large()


def _notes(change: ProductChange) -> Iterator[tuple[int, str]]:
    listing = change.listing
    for item in change.stock_kept:
        yield item.row, _("The shop's stock differs, and is kept. --update-stock takes the file's.")
    for item, edit in zip(listing.items, change.variants, strict=True):
        if edit.old and edit.new.get("is_active") is False:
            yield item.row, _("The variant goes off sale.")
        if item.pooled and change.unlisted and not edit.old:
            yield item.row, _("Its parent holds the stock, so it starts with none. Set its own.")
        if edit.new.get("sale_price") is not None and is_over(item.fields.get("sale_ends")):
            yield item.row, _("The sale price has no effect: the sale's end has passed.")
    if change.unlisted and listing.whole:
        yield listing.row, _("Variants that the file does not list stay. --replace takes them off.")
    if change.retired:
        yield listing.row, _("Variants that the file does not list go off sale.")
    if change.leaves_categories:
        yield listing.row, _("The product leaves the categories that the file does not list.")
    if change.dropped_pictures:
        yield listing.row, _("Picture links that the file does not list are removed.")


def _count(totals: Totals, edit: Edit, *, changed: bool) -> None:
    if not edit.old:
        totals.new += 1
    elif changed:
        totals.changed += 1
    else:
        totals.unchanged += 1
