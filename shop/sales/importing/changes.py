"""How listings differ from the shop. It only reads: the preview and the writer both use it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from shop.sales.importing import rereading
from shop.sales.importing.categories import Categories
from shop.sales.importing.completing import complete
from shop.sales.importing.listings import CategoryPath, Item, Link, Listing, Options, choice
from shop.sales.models import (
    STANDARD_TAX_CLASS,
    UNTAXED_CLASS,
    Picture,
    Product,
    Variant,
    is_address_of,
)
from shop.sales.services import is_over

#: A row of a table, or some of it, by field name.
Values: TypeAlias = dict[str, Any]

_UNDATED: Values = {"sale_starts": None, "sale_ends": None}


@dataclass(slots=True)
class Edit:
    """A row of the shop (empty if it is new), and the values in which the file differs."""

    old: Values
    new: Values


@dataclass(slots=True)
class ProductChange:
    listing: Listing
    product: Edit
    #: One for each item.
    variants: list[Edit] = field(default_factory=list)
    #: Variants on sale that the file does not list: those that stay so, and those that do not.
    unlisted: list[Values] = field(default_factory=list)
    retired: list[Edit] = field(default_factory=list)
    #: New items whose options are not of the kind that the product's other variants have.
    unclear: list[Item] = field(default_factory=list)
    #: Items whose stock differs, and is left as it is.
    stock_kept: list[Item] = field(default_factory=list)
    recategorised: bool = False
    leaves_categories: bool = False
    #: By link.
    pictures: dict[str, Edit] = field(default_factory=dict)
    dropped_pictures: list[int] = field(default_factory=list)

    def __bool__(self) -> bool:
        edits = [self.product, *self.variants, *self.retired, *self.pictures.values()]
        return any(edit.new for edit in edits) or self.recategorised or bool(self.dropped_pictures)


def compare(
    listings: list[Listing], categories: Categories, *, update_stock: bool
) -> list[ProductChange]:
    rows = Product.objects.filter(handle__in=[each.handle for each in listings]).values()
    products: dict[str, Values] = {row["handle"]: dict(row) for row in rows}
    ids = [row["id"] for row in products.values()]
    variants = _by_product(Variant.objects.filter(product__in=ids).values())
    pictures = _by_product(Picture.objects.filter(product__in=ids).values())
    members = _by_product(Product.categories.through.objects.filter(product__in=ids).values())

    changes = []
    for listing in listings:
        old = products.get(listing.handle, {})
        its_variants = variants[old.get("id")]
        complete(listing, its_variants)
        stated = {"handle": listing.handle, **listing.fields}
        if listing.summary and not old.get("description"):
            stated["description"] = listing.summary
        if listing.taxed and old.get("tax_class") == UNTAXED_CLASS:
            stated["tax_class"] = STANDARD_TAX_CLASS
        change = ProductChange(listing, _edit(old, stated))
        _compare_variants(change, its_variants, update_stock)
        if listing.pictures is not None:
            # A variant's row may bring a picture of its own.
            has_all = listing.all_pictures and (len(its_variants) == 1 or not change.unlisted)
            replaces = bool(listing.name) and (listing.replace or has_all)
            _compare_pictures(change, listing.pictures, pictures[old.get("id")], replaces)
        _compare_own_pictures(change, pictures[old.get("id")])
        if listing.categories is not None:
            has = {row["category_id"] for row in members[old.get("id")]}
            _compare_categories(change, listing.categories, has, categories)
        changes.append(change)
    return changes


def _by_product(rows: Iterable[Any]) -> dict[int | None, list[Values]]:
    found = defaultdict(list)
    for row in rows:
        found[row["product_id"]].append(row)
    return found


def _edit(old: Values, stated: Values) -> Edit:
    if not old:
        return Edit(old, stated)
    return Edit(old, {k: v for k, v in stated.items() if not rereading.is_same(k, old[k], v)})


def _in_order(rows: list[Values]) -> bool:
    """Whether the shop has them all, and in this order. Their numbers may have gaps."""
    places = [(row["position"], row["id"]) for row in rows if row]
    return len(places) == len(rows) and places == sorted(places)


def _compare_categories(
    change: ProductChange, paths: list[CategoryPath], has: set[int], categories: Categories
) -> None:
    if not change.product.old:
        change.recategorised = bool(paths)
        return
    wants = set(map(categories.find, paths))
    kept, read = rereading.categories(map(categories.path, has)), rereading.categories(paths)
    if not change.listing.all_categories:
        change.recategorised = not (wants <= has or read <= kept)
    elif has != wants and kept != read:
        change.recategorised, change.leaves_categories = True, bool(has - wants)


def _compare_variants(change: ProductChange, variants: list[Values], update_stock: bool) -> None:
    listing = change.listing
    pairs = _pair(listing, variants)
    paired = {old["id"] for old in pairs.values()}
    others = [old for old in variants if old["is_active"] and old["id"] not in paired]
    replaces = listing.whole and listing.replace
    if replaces:
        change.retired = [Edit(old, {"is_active": False}) for old in others]
    else:
        change.unlisted = others
    kinds = {_kind(each["options"]) for each in change.unlisted}
    end = max((each["position"] + 1 for each in variants), default=0)
    in_order = _in_order([pairs.get(index, {}) for index in range(len(listing.items))])
    renumbers = listing.whole and not (change.unlisted or in_order)
    for index, item in enumerate(listing.items):
        old = pairs.get(index, {})
        stated = ({"is_active": True} if replaces else {}) | _stated(item, old, change.unlisted)
        fits = not kinds or _kind(item.options or []) in kinds
        if not old or (listing.whole and fits):
            stated["options"] = item.options or []
        if renumbers or not old:
            stated["position"] = index if renumbers else end + index
        lacks_options = not (item.options or listing.whole) and bool(variants or index)
        if not old and (lacks_options or not fits):
            change.unclear.append(item)
        edit = _edit(old, stated)
        if old and "stock" in edit.new and not update_stock:
            del edit.new["stock"]
            change.stock_kept.append(item)
        change.variants.append(edit)


def _kind(options: Options) -> frozenset[str]:
    return frozenset(name.casefold() for name, _value in options)


def _stated(item: Item, old: Values, unlisted: list[Values]) -> Values:
    """An item's values, with those that depend on what the shop has."""
    stated = dict(item.fields)
    if item.sale_stands_in and stated["sale_price"] >= old.get("regular_price", 0):
        stated |= {"regular_price": stated["sale_price"], "sale_price": None}
    if "sale_ends" not in stated and stated.get("sale_price") not in (None, old.get("sale_price")):
        # A new sale must not inherit the dates of one that is over.
        stated = (_UNDATED if is_over(old.get("sale_ends")) else {}) | stated
    # The variants that are not listed hold their parts of the quantity, so none is left to give.
    if item.pooled and (unlisted or "stock" not in stated):
        stated["stock"] = old.get("stock", 0)
    if (old.get("stock") or 0) < 0:
        stated.pop("backorders", None)  # They last for as long as units are owed.
    if item.inherits_weight and unlisted and not old:
        stated.setdefault("grams", unlisted[0]["grams"])
    return stated


def _pair(listing: Listing, variants: list[Values]) -> dict[int, Values]:
    """The variant that each item updates, by the item's place in the listing."""
    pairs: dict[int, Values] = {}
    unpaired = dict(enumerate(listing.items))
    # Of two with the same options, the one on sale is meant.
    left = {each["id"]: each for each in sorted(variants, key=lambda each: not each["is_active"])}
    keys: list[Callable[[Any, str], Hashable]] = [
        lambda options, sku: None if options is None else choice(options),
        lambda options, sku: sku or None,  # its options were renamed
        lambda options, sku: tuple(value.casefold() for _name, value in options or []) or None,
    ]
    for key in keys:
        if not (unpaired and left):
            return pairs
        waiting = defaultdict(list)
        for each in left.values():
            waiting[key(each["options"], each["sku"])].append(each)
        for index, item in list(unpaired.items()):
            found = (
                waiting.get(wanted, [])
                if (wanted := key(item.options, item.sku)) is not None
                else []
            )
            if len(found) == 1 or (found and key is keys[0]):
                pairs[index] = left.pop(found.pop(0)["id"])
                del unpaired[index]
    if len(listing.items) == len(variants) == 1 and unpaired and unpaired[0].options is None:
        pairs[0] = variants[0]
    return pairs


def _compare_pictures(
    change: ProductChange, links: list[Link], pictures: list[Values], replaces: bool
) -> None:
    """Uploaded and copied pictures always stay."""
    wanted: dict[str, Link] = {}
    for link in links:
        wanted.setdefault(link.url, link)
    by_link = {_as_linked(each["link"]): each for each in reversed(pictures)}
    olds = [by_link.get(url) or _stored_at(url, pictures) for url in wanted]
    renumbers = replaces and not _in_order(olds)
    end = max((each["position"] + 1 for each in pictures), default=0)
    for index, (link, old) in enumerate(zip(wanted.values(), olds, strict=True)):
        stated: Values = {} if old else {"link": link.url}
        if link.alt is not None:
            stated["alt"] = link.alt
        if renumbers or not old:
            stated["position"] = index if replaces else end + index
        change.pictures[link.url] = _edit(old, stated)
    if replaces:
        linked = (each for each in pictures if not each["file"])
        change.dropped_pictures = [p["id"] for p in linked if _as_linked(p["link"]) not in wanted]


def _compare_own_pictures(change: ProductChange, pictures: list[Values]) -> None:
    """A variant gets the link for now, since a new picture has no id until it is written."""
    by_id = {each["id"]: each for each in pictures}
    for item, edit in zip(change.listing.items, change.variants, strict=True):
        has = by_id.get(edit.old.get("picture_id"))
        is_same = _is_at(item.picture, has) if item.picture and has else not (item.picture or has)
        if item.picture is not None and not is_same:
            edit.new["picture"] = item.picture


def _is_at(url: str, picture: Values) -> bool:
    return url == _as_linked(picture["link"]) or is_address_of(url, picture["file"])


def _as_linked(link: str) -> str:
    return link.replace(" ", "%20")


def _stored_at(url: str, pictures: list[Values]) -> Values:
    """An export names a stored picture by its address."""
    return next((each for each in pictures if is_address_of(url, each["file"])), {})
