"""Shopify's exports and the plain format: a row for each variant, grouped by handle."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from django.utils.translation import gettext as _

from shop.core.sheets import YES_OR_NO
from shop.sales.importing import search_engines, values
from shop.sales.importing.columns import Columns, Format
from shop.sales.importing.listings import CategoryPath, Item, Link, Listing, Options, choice
from shop.sales.importing.rows import Row
from shop.sales.importing.scratch import Record
from shop.sales.models import STANDARD_TAX_CLASS, UNTAXED_CLASS, Product
from shop.sales.options import is_list

_STATUSES = YES_OR_NO | {
    **dict.fromkeys(["active", "published", "onsale"], True),
    **dict.fromkeys(["draft", "archived", "unlisted", "hidden", "inactive"], False),
}
_SHOWN_BY = [("status", "active / draft"), ("published", "true / false")]
_OF_A_VARIANT = ("sku", "price", "compare_at", "sale_price", "stock", "in_stock", "active")
#: A gift card has none of these.
_OF_GOODS = ("stock", "sale_price", "sale_starts", "sale_ends")
_CATEGORIES = ("categories", "type", "collection", "taxonomy")
_PICTURES = ("picture", "pictures", "variant_picture")


def link(rows: Iterable[tuple[int, dict[str, str]]], columns: Columns) -> Iterator[Record]:
    """Say which rows make one product: those with one handle, or with options and one name."""
    group = None
    for number, cells in rows:
        has_options = any(f"{key}.value" in cells for key in columns.options)
        if "handle" in cells:
            group = f"handle:{values.slug(cells['handle'])}"
        elif "name" in cells:
            group = f"name:{cells['name'].casefold()}" if has_options else f"row:{number}"
        elif "name" not in columns or not (has_options or cells.keys().isdisjoint(_OF_A_VARIANT)):
            group = None
        # Otherwise the row carries on the one above, as merged cells do.
        yield Record(number, cells, group)


def read(rows: list[Row]) -> Iterator[Listing]:
    head = next((row for row in rows if row["name"]), rows[0])
    columns = head.columns
    said = {row.flag("gift_card") for row in rows} - {None}
    is_gift_card = True in said
    variant_rows = [row for row in rows if _is_variant(row, head)]
    physical = [row for row in variant_rows if is_gift_card or row.flag("ships") is not False]
    for row in variant_rows:
        if not is_gift_card and row.flag("ships") is False:
            row.skip(_("the shop sells only goods that it ships."), head["name"])
    if variant_rows and not physical:
        return

    listing = Listing(head.number, _handle(head), fields=_product_fields(rows, head))
    listing.replace = head.replace
    if not (listing.handle or listing.name or head["sku"] or head.faulty):
        key = next(key for key in ("name", "handle", "sku") if key in columns)
        head.fault(key, _("It is empty, so the row belongs to no product."))
    paths = [path for row in rows for path in _categories(row)]
    # Shopify exports no collections, so a type says nothing about the other categories.
    listing.all_categories = any(row["categories"] for row in rows) or head.replace
    if paths or (listing.name and head.replace and "categories" in columns):
        listing.categories = paths
    listing.all_pictures = any(row["pictures"] for row in rows)
    if (links := _pictures(rows)) or (head.replace and any(key in columns for key in _PICTURES)):
        listing.pictures = links
    listing.items = _items(physical, rows)
    if said:
        listing.fields["is_gift_card"] = is_gift_card
    for item in listing.items if is_gift_card else ():
        item.fields = {name: each for name, each in item.fields.items() if name not in _OF_GOODS}
    listing.whole = bool(listing.name and listing.items and columns.options and "price" in columns)
    _read_tax(listing, physical, head)
    if not any(row.faulty for row in rows):
        yield listing


def _is_variant(row: Row, head: Row) -> bool:
    """Shopify gives each further picture a row, which holds nothing else."""
    return (
        not row.cells.keys().isdisjoint(_OF_A_VARIANT)
        or any(row[f"{key}.value"] for key in row.columns.options)
        or bool(row["weight"] and row is head)
    )


def _handle(row: Row) -> str:
    handle = values.slug(row.line("handle"))[:255]
    if row["handle"] and not handle:
        row.fault("handle", _("A handle needs a letter or a digit."))
    return handle


def _product_fields(rows: list[Row], head: Row) -> dict[str, Any]:
    def first(key: str) -> Row:
        return next((row for row in (head, *rows) if row[key]), head)

    def stated(key: str) -> bool:
        # Only the row that names a product clears its values by leaving them blank.
        return bool(first(key)[key] or (head["name"] and head.states(key)))

    fields = search_engines.product_fields([head, *rows])
    if name := head.line("name"):
        fields["name"] = name
    for row in rows:
        if row is not head and row["name"] and row.line("name").casefold() != name.casefold():
            message = _("Row %d gives this handle another name. Give each product its own handle.")
            row.fault("name", message % head.number)
    if stated("description"):
        row = first("description")
        fields["description"] = values.checked_description(row, "description", row["description"])
    if stated("brand"):
        fields["brand"] = first("brand").line("brand")
    if stated("tags"):
        fields["tags"] = ", ".join(first("tags").items("tags"))
    shown = {first(key).keyword(key, _STATUSES, words) for key, words in _SHOWN_BY}
    if shown != {None}:
        fields["status"] = Product.Status.DRAFT if False in shown else Product.Status.ACTIVE
    return fields


def _read_tax(listing: Listing, variant_rows: list[Row], head: Row) -> None:
    def stating(rows: list[Row]) -> list[Row]:
        return [row for row in rows if row["taxable"] or row["tax_class"]]

    rows = stating(variant_rows) or stating([head])
    classes = {values.tax_class(row, taxable=row.flag("taxable") is not False) for row in rows}
    if len(classes) > 1:
        head.note("taxable", _("Its variants are taxed differently. All get one tax class."))
    if STANDARD_TAX_CLASS in classes and not any(row["tax_class"] for row in rows):
        listing.taxed = True
    elif classes:
        listing.fields["tax_class"] = max(classes, key=lambda name: (name != UNTAXED_CLASS, name))


def _categories(row: Row) -> list[CategoryPath]:
    paths = values.categories(row, "categories") if row["categories"] else []
    for key in _CATEGORIES[1:]:
        if row[key]:
            paths += values.category(row, key, row[key])
    return paths


def _pictures(rows: list[Row]) -> list[Link]:
    found = []
    pictured = [row for row in rows if row["picture"]]
    for row in sorted(pictured, key=lambda row: row.integer("picture_position") or len(rows) + 1):
        alt = " ".join(row["picture_alt"].split())[:512] if row.states("picture_alt") else None
        found += values.link(row, "picture", row["picture"], alt)
    for key in _PICTURES[1:]:
        found += [each for row in rows if row[key] for each in values.links(row, key)]
    return found


def _items(variant_rows: list[Row], rows: list[Row]) -> list[Item]:
    columns = rows[0].columns
    # Shopify names the options only in a product's first row.
    names = {
        key: name or next((row.line(f"{key}.name") for row in rows if row[f"{key}.name"]), "")
        for key, name in columns.options.items()
    }
    # In a sheet with one column for pictures, rows that differ in it each name their own.
    differ = len({row["pictures"] for row in variant_rows} - {""}) > 1
    pictured_by = "pictures" if differ and "variant_picture" not in columns else "variant_picture"
    items = []
    seen: dict[object, Row] = {}
    for row in variant_rows:
        item = Item(row.number, _options(row, names) if names else None)
        item.fields = values.variant_fields(row) | _stock(row)
        item.picture = values.own_picture(row, pictured_by)
        _read_prices(row, item)
        if (active := row.flag("active")) is not None:
            item.fields["is_active"] = active
        identity = item.sku if item.options is None else choice(item.options)
        if (earlier := seen.setdefault(identity, row)) is not row and not row.faulty:
            message = _(
                "It repeats the variant in row %d. Give it other options or another handle."
            )
            key = next((f"{key}.value" for key in names), "handle")
            row.fault(key, message % earlier.number)
        items.append(item)
    return items


def _options(row: Row, names: Mapping[str, str]) -> Options:
    options = []
    for key, name in names.items():
        if value := row[f"{key}.value"] and row.line(f"{key}.value"):
            name = row.line(f"{key}.name") or name
            stands_in = row.columns.format == Format.SHOPIFY or name.casefold() in ("", "title")
            if stands_in and value.casefold() == "default title":
                continue
            if row.columns.format == Format.PLAIN and is_list(value):
                message = _("It is taken as one value. Several values need a row each.")
                row.note(f"{key}.value", message)
            options.append([name, value])
    return options


def _read_prices(row: Row, item: Item) -> None:
    if (price := row.money("price")) is not None:
        item.fields["regular_price"] = price
        if (item.fields.get("sale_price") or 0) > price:
            row.note("sale_price", _("The sale price is above the price, so it has no effect."))
    if values.goes_with_price(row, "compare_at"):
        item.fields["compare_at_price"] = row.money("compare_at") or None


def _stock(row: Row) -> dict[str, Any]:
    if "tracker" in row.columns and not row["tracker"]:
        # Shopify exports a quantity, mostly 0, even where it keeps no count.
        if row.integer("stock"):
            row.note(
                "tracker", _("It is blank, so stock is not tracked. Write shopify to track it.")
            )
        return {"stock": None}
    if row["tracker"] and not row["stock"]:
        row.note("tracker", _("The file has no quantity, so a new variant's stock is not tracked."))
        return {}
    return values.stock(row)
