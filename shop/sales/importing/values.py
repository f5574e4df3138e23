"""What the formats state in the same way: descriptions, categories, pictures, prices and stock."""

import re
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.text import slugify
from django.utils.translation import gettext as _

from shop.core.errors import Invalid
from shop.core.sheets import YES_OR_NO
from shop.sales import barcodes, descriptions
from shop.sales.importing import search_engines
from shop.sales.importing.columns import Format
from shop.sales.importing.listings import CategoryPath, Link
from shop.sales.importing.rows import Row
from shop.sales.models import BUILT_IN_TAX_CLASSES, STANDARD_TAX_CLASS, UNTAXED_CLASS, TaxClass

MAX_CATEGORY_DEPTH = 10

_SLUG = re.compile(r"[-\w]+")
_LINK = re.compile(r"https?://[^\s/?#<>\"\\]+(?:[/?#][^\n\t]*)?", re.IGNORECASE)
# A comma may also be part of a link, as in /w_400,h_400/.
_BETWEEN_LINKS = re.compile(r"(?<!\\),\s|[,;|\s](?=https?://)", re.IGNORECASE)
_MANGLED = re.compile(r"\d[.,]\d+E\+\d\d")
_BACKORDERS = YES_OR_NO | {"continue": True, "notify": True, "deny": False}
_IN_STOCK = YES_OR_NO | {"instock": True, "outofstock": False}


def slug(text: str) -> str:
    """Text as part of an address. A handle that is one already stays, so that old links work."""
    return text.lower() if _SLUG.fullmatch(text) else slugify(text, allow_unicode=True)


def checked_description(row: Row, key: str, text: str) -> str:
    try:
        descriptions.check(text)
    except Invalid as refusal:
        row.fault(key, refusal.message)
        return ""
    return descriptions.from_typed(text)


def category(row: Row, key: str, text: str) -> list[CategoryPath]:
    """The category that "Clothing > Shirts" names, if any."""
    path = tuple(filter(None, (row.fit(key, name, 100) for name in text.split(">"))))
    if len(path) > MAX_CATEGORY_DEPTH:
        row.fault(key, _("Categories nest up to %d deep.") % MAX_CATEGORY_DEPTH)
    return [path] if path and not is_placeholder(path) else []


def is_placeholder(path: CategoryPath) -> bool:
    return len(path) == 1 and path[0].casefold() in ("uncategorized", "uncategorised")


def categories(row: Row, key: str) -> list[CategoryPath]:
    return [path for text in row.items(key) for path in category(row, key, text)]


def link(row: Row, key: str, url: str, alt: str | None = None) -> list[Link]:
    if found := _as_link(url):
        return [Link(found, alt)]
    if url:
        row.note(key, _("A picture is left out: it is not a web link of up to 2,000 characters."))
    return []


def links(row: Row, key: str) -> list[Link]:
    return [found for url in _listed(row[key]) for found in link(row, key, url)]


def own_picture(row: Row, key: str) -> str | None:
    """A variant's: the first link in the cell. `links` reports those that are none."""
    if not row[key]:
        return "" if row.states(key) else None
    return next(filter(None, map(_as_link, _listed(row[key]))), None)


def _listed(text: str) -> list[str]:
    return [url.strip(",;| \n").replace("\\,", ",") for url in _BETWEEN_LINKS.split(text)]


def _as_link(text: str) -> str:
    url = f"https:{text}" if text.startswith("//") else text
    return url if _LINK.fullmatch(url) and len(url := url.replace(" ", "%20")) <= 2000 else ""


def tax_class(row: Row, *, taxable: bool) -> str:
    if not taxable:
        return UNTAXED_CLASS
    try:
        name = TaxClass.resolve(row["tax_class"] or STANDARD_TAX_CLASS, row.tax_classes)
    except ValidationError as unknown:
        row.fault("tax_class", str(unknown.message))
        return STANDARD_TAX_CLASS
    if name not in BUILT_IN_TAX_CLASSES:
        row.note("tax_class", _('The class "%s" is taxed only where it has a tax rate.') % name)
    return name


def goes_with_price(row: Row, key: str) -> bool:
    """Whether the row states this. Beside a price, a blank cell says that there is no sale."""
    return row.states(key) or (key in row.columns and bool(row["price"] or row["sale_price"]))


def variant_fields(row: Row) -> dict[str, Any]:
    """The codes, sale, weight and backorders, as far as the row states them."""
    fields: dict[str, Any] = {}
    if row.states("sku"):
        fields["sku"] = row.line("sku")
        if _MANGLED.fullmatch(row["sku"]):
            row.note("sku", _("A spreadsheet has rounded this SKU. Format the column as text."))
    if row.states("barcode"):
        try:
            fields["barcode"] = barcodes.clean(row.line("barcode"))
        except Invalid as rounded:
            row.note("barcode", f"{rounded.message} " + _("It is left out."))
    if row.states("mpn"):
        fields["mpn"] = search_engines.part_number(row)
    if row.states("backorders"):
        fields["backorders"] = backorders(row)
    if goes_with_price(row, "sale_price"):
        fields["sale_price"] = row.money("sale_price")
    if goes_with_price(row, "sale_starts"):
        fields["sale_starts"] = row.moment("sale_starts")
    if goes_with_price(row, "sale_ends"):
        fields["sale_ends"] = ends = row.moment("sale_ends", end=True)
        if ends and (starts := fields.get("sale_starts")) and ends < starts:
            row.fault("sale_ends", _("The sale ends before it starts."))
    if row.states("weight"):
        fields["grams"] = row.grams("weight") or 0
    return fields


def backorders(row: Row) -> bool:
    return bool(row.keyword("backorders", _BACKORDERS, "deny / continue"))


def quantity(row: Row) -> int | None:
    """The number in stock, if the row states one."""
    if (number := row.integer("stock")) is None:
        return None
    # WooCommerce's quantity may have to be shared out, which a debt cannot be.
    if number < 0 and (row.columns.format == Format.WOOCOMMERCE or not backorders(row)):
        row.note("stock", _("Stock below zero is taken as 0."))
        return 0
    return number


def sold_out(row: Row) -> bool:
    meanings = _IN_STOCK | {"backorder": True, "onbackorder": True}
    return row.keyword("in_stock", meanings, "1 / 0 / backorder") is False


def stock(row: Row) -> dict[str, Any]:
    """A stated quantity is tracked. A variant in stock with no quantity is not."""
    number = quantity(row)
    if number is None and sold_out(row):
        return {"stock": 0}
    is_stated = row.states("stock") or (row["in_stock"] and "stock" in row.columns)
    return {"stock": number} if is_stated else {}
