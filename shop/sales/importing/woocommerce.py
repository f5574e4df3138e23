"""WooCommerce's export: a row for each product and for each variation, in any order."""

import re
from collections.abc import Iterable, Iterator
from itertools import product
from math import prod
from typing import Any

from django.utils.translation import gettext as _

from shop.core.money import share
from shop.core.sheets import YES_OR_NO
from shop.sales import descriptions
from shop.sales.importing import search_engines, values
from shop.sales.importing.columns import Columns
from shop.sales.importing.listings import MAX_VARIANTS, Item, Link, Listing, Options, choice
from shop.sales.importing.rows import Row
from shop.sales.importing.scratch import Record
from shop.sales.models import Product

_PUBLISHED = {
    **{word: "published" if yes else "private" for word, yes in YES_OR_NO.items()},
    **dict.fromkeys(["-1", "2", "draft", "pending"], "draft"),
    **dict.fromkeys(["publish", "published"], "published"),
    "private": "private",
}
_LISTED = {"visible": True, "catalog": True, "search": True, "hidden": False}
_TAXED = {"taxable": True, "shipping": False, "none": False}
_SOLD = {"simple", "variable", "variation", "downloadable"}
_NEWLINE = re.compile(r"\\(\\?)n")


def link(rows: Iterable[tuple[int, dict[str, str]]], columns: Columns) -> Iterator[Record]:
    """Say which rows make one product. A variation names its parent by SKU, or as `id:123`."""
    for number, cells in rows:
        if _is_variation(cells.get("type", ""), cells.get("parent", "")):
            yield Record(number, cells, _parent(cells.get("parent", "")) or None)
        else:
            names = [cells.get("sku", "").casefold(), "id" in cells and f"id:{_id(cells['id'])}"]
            yield Record(number, cells, None, [name for name in names if name])


def read(rows: list[Row]) -> Iterator[Listing]:
    variations = [row for row in rows if _is_variation(row["type"], row["parent"])]
    head = next((row for row in rows if not _is_variation(row["type"], row["parent"])), None)
    if head is None:
        yield from _orphans(variations)
    elif not _is_sold(head):
        for row in variations:
            row.skip(_("its parent is skipped."))
    elif (listing := _listing(head, variations)) and not any(row.faulty for row in rows):
        yield listing


def _parent(text: str) -> str:
    return text.casefold().replace("id: ", "id:")


def _id(text: str) -> str:
    return re.sub(r"[.,]0$|[.,\s]", "", text)


def _is_variation(kind: str, parent: str) -> bool:
    return "variation" in kind.casefold() if kind else bool(parent)


def _is_sold(row: Row) -> bool:
    kinds = [kind.casefold() for kind in row.items("type")]
    if others := [kind for kind in kinds if kind not in _SOLD]:
        row.skip(_("the shop does not sell %s products.") % others[0][:40])
    elif "downloadable" in kinds:
        row.note("type", _("The goods are sold without their download."))
    return not others


def _orphans(rows: list[Row]) -> Iterator[Listing]:
    """Variations whose parent is not in the file. The shop may have it, or their SKUs."""
    excuse = _("its parent is neither in the file nor in the shop.")
    together: dict[object, Item] = {}
    rows = list(filter(_is_sold, rows))
    for row in rows:
        item = _item(row, _variation_fields(row))
        item.options = [[name, ", ".join(found)] for _key, name, found in _attributes(row)] or None
        item.inherits_weight, item.pooled = True, row["stock"].casefold() == "parent"
        item.fields |= {} if item.pooled else values.stock(row)
        if not (item.options and row["parent"]):
            item.options = None
            if not row.faulty:
                own = [Link(item.picture)] if item.picture else None
                yield Listing(row.number, pictures=own, items=[item], excuse=excuse)
        elif together.setdefault(choice(item.options), item) is not item:
            row.skip(_("another variation has the same options."))
    pictures = [each for row in rows for each in values.links(row, "pictures")]
    if together and not any(row.faulty for row in rows):
        parent = _parent(rows[0]["parent"])
        # A variation is named as its parent is, with " - Red, Large" after it or not.
        parts = rows[0].line("name").split(" - ")
        yield Listing(
            rows[0].number,
            foreign_id=parent.removeprefix("id:") if parent.startswith("id:") else "",
            pictures=pictures or None,
            items=list(together.values()),
            parent=parent,
            parent_names=[" - ".join(parts[:n]) for n in range(len(parts), 0, -1) if parts[0]],
            excuse=excuse,
        )


def _listing(head: Row, variations: list[Row]) -> Listing | None:
    listing = Listing(head.number, foreign_id=_id(head["id"]), fields=_product_fields(head))
    listing.replace = head.replace
    if not (listing.name or listing.foreign_id or head["sku"]):
        head.fault("name", _("It is empty, so the row belongs to no product."))
    _read_tax(listing, head)
    paths = values.categories(head, "categories")
    if paths or (head.replace and "categories" in head.columns):
        listing.categories = paths
    links = [each for row in (head, *variations) for each in values.links(row, "pictures")]
    if links or (head.replace and "pictures" in head.columns):
        listing.pictures, listing.all_pictures = links, bool(head["pictures"])

    in_full = bool(listing.name) and "price" in head.columns
    is_variable = bool(variations) or "variable" in head["type"].casefold()
    if is_variable and head["sku"]:
        listing.fields["source_sku"] = head.line("sku").casefold()[:255]
    if variations:
        listing.items = _variations(head, variations)
        listing.whole = in_full and bool(listing.items and head.columns.options)
        listing.excuse = "" if listing.items else _("none of its variations is for sale.")
    elif is_variable:
        listing.excuse = _("it has no variations.")
    else:
        listing.whole = in_full and bool(head["type"])
        item = _item(
            head, _variant_fields(head) | values.stock(head), [] if listing.whole else None
        )
        listing.items = [item]
        if _is_unpriced(head):
            listing.excuse = _("it has no price.")
            item.fields |= {"is_active": False} if head.replace else {}
    _describe(listing, head)
    return listing


def _read_tax(listing: Listing, row: Row) -> None:
    taxable = row.keyword("tax_status", _TAXED, "taxable / shipping / none")
    # "parent" is what a variation says, and names no class.
    if taxable is False or (row.states("tax_class") and row["tax_class"].casefold() != "parent"):
        listing.fields["tax_class"] = values.tax_class(row, taxable=taxable is not False)
    else:
        listing.taxed = bool(taxable)


def _product_fields(row: Row) -> dict[str, Any]:
    fields = search_engines.product_fields([row])
    if name := row.line("name"):
        fields["name"] = name
    if row.states("brand"):
        fields["brand"] = row.fit("brand", ", ".join(row.items("brand")))
    if row.states("tags"):
        fields["tags"] = ", ".join(row.items("tags"))
    if published := _published(row):
        fields["status"] = (
            Product.Status.ACTIVE if published == "published" else Product.Status.DRAFT
        )
    if row.keyword("visibility", _LISTED, "visible / catalog / search / hidden") is False:
        row.note("visibility", _("A hidden product becomes a draft."))
        fields["status"] = Product.Status.DRAFT
    return fields


def _published(row: Row) -> str | None:
    return row.keyword("published", _PUBLISHED, "1 / 0 / -1")


def _describe(listing: Listing, row: Row) -> None:
    """The short description, the long one, and the attributes."""
    texts = [
        values.checked_description(row, key, _NEWLINE.sub(_unescaped, row[key]))
        for key in ("summary", "description")
    ]
    parts = filter(None, dict.fromkeys(texts))
    text = "".join(part if part.startswith(("<p", "<ul")) else f"<p>{part}</p>" for part in parts)
    if "description" in row.columns and (text or row.replace):
        listing.fields["description"] = descriptions.from_typed(text)
    else:
        listing.summary = descriptions.from_typed(text)
    listing.facts = [
        [name, ", ".join(found)]
        for key, name, found in _attributes(row)
        if found and row.flag(f"{key}.visible") is not False
    ]


def _unescaped(newline: re.Match[str]) -> str:
    return "\\n" if newline[1] else "\n"


def _attributes(row: Row) -> Iterator[tuple[str, str, list[str]]]:
    for key in row.columns.options:
        if name := row.line(f"{key}.name"):
            yield key, name, row.items(f"{key}.value")
        elif row[f"{key}.value"]:
            row.fault(f"{key}.value", _("The option has a value but no name."))


def _is_unpriced(row: Row) -> bool:
    return "price" in row.columns and not (row["price"] or row["sale_price"])


def _variant_fields(row: Row) -> dict[str, Any]:
    fields = values.variant_fields(row)
    if (price := row.money("price")) is not None:
        fields["regular_price"] = price
    return fields


def _item(row: Row, fields: dict[str, Any], options: Options | None = None) -> Item:
    stands_in = "price" in row.columns and not row["price"] and bool(row["sale_price"])
    is_variation = _is_variation(row["type"], row["parent"])
    picture = values.own_picture(row, "pictures") if is_variation else None
    return Item(row.number, options, dict(fields), sale_stands_in=stands_in, picture=picture)


def _variations(head: Row, rows: list[Row]) -> list[Item]:
    sold = []
    for row in sorted(rows, key=lambda row: row.integer("position") or 0):
        if _is_unpriced(row):
            row.skip(_("it has no price."))
        elif _is_sold(row):
            sold.append(row)
    items: list[Item] = []
    pooled: list[Item] = []
    pool = values.quantity(head)
    for row, choices in zip(sold, _choices(head, sold), strict=True):
        fields = _variation_fields(row)
        if not row["weight"] and head.states("weight"):
            fields["grams"] = head.grams("weight") or 0
        if row["tax_class"].casefold() not in ("parent", head["tax_class"].casefold()):
            row.note("tax_class", _("A variation is taxed as its parent is."))
        found = [_item(row, fields, options) for options in choices]
        items += found
        own = {} if row["stock"].casefold() == "parent" else values.stock(row)
        if own.get("stock") is None and pool is not None:
            pooled += found
        elif own:
            _share_out(own["stock"], found, row)
    _share_out(pool, pooled, head)
    for item in pooled:
        item.pooled = True
        if head.states("backorders"):
            item.fields["backorders"] = values.backorders(head)
    return items


def _variation_fields(row: Row) -> dict[str, Any]:
    fields = _variant_fields(row)
    if not row["weight"]:
        fields.pop("grams", None)  # it weighs what its parent does
    # A draft's variations are all exported as drafts. One that is switched off is private.
    if published := _published(row):
        fields["is_active"] = published != "private"
    if row["description"]:
        row.note("description", _("A variation's own description is left out."))
    return fields


def _choices(head: Row, rows: list[Row]) -> list[list[Options | None]]:
    """Each variation's choices of options. A blank attribute means any of the parent's values."""
    if not head.columns.options:
        return [[None] for _row in rows]
    stated = [{name.casefold(): (name, found) for _k, name, found in _attributes(r)} for r in rows]
    used = {key: pair for each in stated for key, pair in each.items()}
    offered = {name.casefold(): (name, found) for _key, name, found in _attributes(head)}
    offered = {key: pair for key, pair in offered.items() if key in used}
    offered |= {key: (name, []) for key, (name, _found) in used.items() if key not in offered}
    axes = [
        [
            [[name, value] for value in found]
            for key, (name, every) in offered.items()
            # A variation has one value, so any comma in it is part of that value.
            if (found := [", ".join(each[key][1])] if key in each and each[key][1] else every)
        ]
        for each in stated
    ]
    sizes = [prod(map(len, each)) for each in axes]
    choices: list[list[Options | None]] = [[] for _row in rows]
    if sum(sizes) > MAX_VARIANTS:
        head.skip(_("it has over %d variants.") % MAX_VARIANTS)
        return choices
    taken = set()
    # A variation for one exact choice wins over one for "any".
    for index in sorted(range(len(rows)), key=sizes.__getitem__):
        for options in map(list, product(*axes[index])):
            if (key := choice(options)) not in taken:
                taken.add(key)
                choices[index].append(options)
        if not choices[index]:
            rows[index].skip(_("another variation has the same options."))
    return choices


def _share_out(level: int | None, items: list[Item], row: Row) -> None:
    """Variants cannot draw on one stock, so each gets a part, and the total stays right."""
    if not items:
        return
    if level and len(items) > 1:
        row.note("stock", _("One quantity covers several variants. It is shared out evenly."))
    levels = [None] * len(items) if level is None else share(level, [1] * len(items))
    for item, part in zip(items, levels, strict=True):
        item.fields["stock"] = part
