"""A product as a file states it, whatever the file's format.

What a file does not state is absent or None, and leaves the shop's own value alone.
"""

import json
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any, NamedTuple, TypeAlias

Options: TypeAlias = list[list[str]]
CategoryPath: TypeAlias = tuple[str, ...]

MAX_VARIANTS = 2048
MAX_PICTURES = 250
MAX_CATEGORIES = 250


class Link(NamedTuple):
    url: str
    alt: str | None = None


@dataclass(slots=True)
class Item:
    """One variant."""

    row: int
    options: Options | None = None
    #: Values for `Variant`, by field name.
    fields: dict[str, Any] = field(default_factory=dict)
    #: Whether its stock is a part of one quantity that all the product's variants draw on.
    pooled: bool = False
    #: Whether the sale price is also the regular one, unless the shop has a higher.
    sale_stands_in: bool = False
    #: Whether it weighs what the product's other variants do, if it is new and states no weight.
    inherits_weight: bool = False
    #: The link, among the listing's pictures, that shows it. Empty for none.
    picture: str | None = None

    @property
    def sku(self) -> str:
        return str(self.fields.get("sku", ""))


@dataclass(slots=True)
class Listing:
    """One product."""

    row: int
    handle: str = ""
    #: With no handle, what else identifies it: its id in the old shop, if the file has one.
    foreign_id: str = ""
    #: Values for `Product`, by field name.
    fields: dict[str, Any] = field(default_factory=dict)
    #: Stands in for a description where the shop has none.
    summary: str = ""
    categories: list[CategoryPath] | None = None
    pictures: list[Link] | None = None
    items: list[Item] = field(default_factory=list)
    #: Whether `categories` and `pictures` come from a column that lists them all.
    all_categories: bool = True
    all_pictures: bool = True
    #: That it is taxed, where the file does not say in which class.
    taxed: bool = False
    #: Names and values for the end of the description, unless they are the product's options.
    facts: Options = field(default_factory=list)
    #: Whether the items are stated in full, and so could be all of the product's variants.
    whole: bool = False
    #: Whether the product loses the variants and picture links that are not listed.
    replace: bool = False
    #: For variations that come without their parent: its SKU or `id:123`, and its likely names.
    parent: str = ""
    parent_names: list[str] = field(default_factory=list)
    #: Why the row is skipped, and no fault, should the shop not have this product.
    excuse: str = ""

    @property
    def name(self) -> str:
        return str(self.fields.get("name", ""))

    @property
    def skus(self) -> list[str]:
        return list(dict.fromkeys(item.sku for item in self.items if item.sku))

    def skipped_as(self) -> str:
        name = self.name or next(iter(self.skus + self.parent_names), "")
        return f"{name[:80]}: {self.excuse}" if name else self.excuse


def dumps(listings: list[Listing]) -> str:
    """As JSON, to wait in the database: nothing that is read from there is unpickled."""

    def plain(value: Any) -> Any:
        if isinstance(value, datetime):
            return value.isoformat()
        return {each.name: getattr(value, each.name) for each in fields(value)}

    return json.dumps(listings, default=plain)


def loads(text: str) -> list[Listing]:
    listings = [Listing(**each) for each in json.loads(text)]
    for listing in listings:
        raw: Any = listing
        listing.categories = raw.categories and list(map(tuple, raw.categories))
        listing.pictures = raw.pictures and [Link(*each) for each in raw.pictures]
        listing.items = [Item(**each) for each in raw.items]
        for item in listing.items:
            for name in ("sale_starts", "sale_ends"):
                if item.fields.get(name):
                    item.fields[name] = datetime.fromisoformat(item.fields[name])
    return listings


def choice(options: Options) -> frozenset[tuple[str, str]]:
    """Options as they are compared: in any order and letter case."""
    return frozenset((name.casefold(), value.casefold()) for name, value in options)
