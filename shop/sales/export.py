"""Products in the plain import format. Importing the file again changes nothing."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import chain
from typing import Any
from urllib.parse import urljoin

from django.conf import settings
from django.db.models import QuerySet

from shop.core import money, spreadsheets
from shop.core.spreadsheets import Cell, Table
from shop.sales import descriptions, options
from shop.sales.categories import Tree
from shop.sales.models import Picture, Product, Variant, picture_url

_OWN = ["name", "status", "brand", "tags", "tax_class", "description"]
_OF_A_VARIANT = [
    *("sku", "price", "compare_at", "sale_price", "sale_starts", "sale_ends", "stock", "grams")
]
_LAST = ["variant_picture", "barcode", "backorders", "mpn"]
_FOR_SEARCH_ENGINES = [
    *("seo_title", "seo_description", "google_category", "condition", "gender", "age_group")
]
#: There is room for this many options even where none are used, as in a sheet to fill in.
_LEAST_OPTIONS = 3


def products(chosen: QuerySet[Product]) -> Table:
    """A row for each variant. A product's own columns are filled in its first."""
    used = Variant.objects.filter(product__in=chosen.order_by().values("pk")).order_by()
    counts = map(len, used.values_list("options", flat=True).iterator())
    width = max(chain([_LEAST_OPTIONS], counts))
    pairs = [f"option{n} {part}" for n in range(1, width + 1) for part in ("name", "value")]
    own = [*_OWN[1:], "categories", "pictures"]
    last = [*_LAST, *_FOR_SEARCH_ENGINES, "gift_card"]
    yield ["handle", _OWN[0], *pairs, *_OF_A_VARIANT, "active", *own, *last]

    tree = Tree()
    paths = {
        each.pk: " > ".join(step.name for step in tree.path(each)).replace(",", "\\,")
        for each in tree.all
    }
    for ids in spreadsheets.id_batches(chosen):
        yield from _rows(ids, paths, width)


def _rows(ids: list[int], paths: dict[int, str], width: int) -> Iterator[list[Cell]]:
    fields = [
        "options",
        "sku",
        "regular_price",
        "compare_at_price",
        *_OF_A_VARIANT[3:],
        "picture__file",
        "picture__link",
        "barcode",
        "backorders",
        "mpn",
        "is_active",
    ]
    variants = _by_product(Variant.objects.all(), ids, *fields)
    pictures = _by_product(Picture.objects.all(), ids, "file", "link")
    members = _by_product(Product.categories.through.objects.all(), ids, "category")
    rows = Product.objects.filter(pk__in=ids).order_by("pk")
    columns = ("pk", "handle", *_OWN, *_FOR_SEARCH_ENGINES, "is_gift_card")
    for *row, is_gift_card in rows.values_list(*columns):
        pk, handle, name, *own, description = row[: 2 + len(_OWN)]
        listed = [*row[2 + len(_OWN) :], "yes" if is_gift_card else "no"]
        own.append(descriptions.as_typed(description.replace("&nbsp;", "\N{NO-BREAK SPACE}")))
        within = sorted(paths[each] for (each,) in members[pk] if each in paths)
        # A space keeps a name's last backslash from escaping the comma.
        own.append(", ".join(f"{path} " if path.endswith("\\") else path for path in within))
        own.append(", ".join(filter(None, (_link(*each) for each in pictures[pk]))))
        cells = [_cells(variant, width) for variant in _distinct(variants[pk])]
        blank: list[Cell] = [None] * (2 * width + len(_OF_A_VARIANT) + 1)
        (first, last), *others = cells or [(blank, [None] * len(_LAST))]
        yield [handle, name, *first, *own, *last, *listed]
        # With the name in each row, a sheet that has been sorted still reads well.
        for each, its in others:
            yield [handle, name, *each, *[None] * len(own), *its, *[None] * len(listed)]


def _by_product(rows: QuerySet[Any], ids: list[int], *fields: str) -> dict[int, list[Any]]:
    return spreadsheets.grouped(rows.filter(product__in=ids).values_list("product", *fields))


def _distinct(variants: list[Any]) -> Iterator[Any]:
    """Without a variant off sale whose options another has: a file cannot tell them apart."""
    seen = {options.identity(pairs) for pairs, *_rest, is_active in variants if is_active}
    for variant in variants:
        if variant[-1] or options.identity(variant[0]) not in seen:
            seen.add(options.identity(variant[0]))
            yield variant


def _cells(variant: Any, width: int) -> tuple[list[Cell], list[Cell]]:
    """Those before the product's own columns, and those after."""
    pairs, sku, price, compare_at, sale_price, *rest = variant
    *rest, file, link, barcode, backorders, mpn, is_active = rest
    choices = [*chain.from_iterable(pairs), *[None] * (2 * (width - len(pairs)))]
    prices = map(_amount, (price, compare_at, sale_price))
    # With the apostrophe, a spreadsheet neither rounds it nor drops its first zero.
    last: list[Cell] = [_link(file, link), barcode and f"'{barcode}", "yes" if backorders else "no"]
    return [*choices, sku, *prices, *rest, "yes" if is_active else "no"], [*last, mpn]


def _amount(amount: int | None) -> Decimal | None:
    return None if amount is None else money.to_decimal(amount)


def _link(file: str, link: str) -> str:
    """A copied picture's link may be dead by now, so a stored one goes by its address here."""
    return urljoin(settings.SHOP_URL, picture_url(None, file, None)) if file else link
