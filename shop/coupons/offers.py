"""A coupon as plain data: what it takes off, and from which of a cart's products."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any

from django.db.models import BigIntegerField, Case, F, Value, When

from shop.core.money import Money
from shop.coupons.models import Coupon
from shop.sales.models import Category, Product

SCOPES = ("products", "categories", "excluded_products", "excluded_categories")
GET_SCOPES = ("get_products", "get_categories")


@dataclass(frozen=True)
class Offer:
    """An order keeps its offers, so that a later change is priced on the terms it was sold on."""

    code: str
    kind: str
    products: tuple[int, ...]
    amount: Money = 0
    percent: Decimal = Decimal(0)
    cap: Money | None = None
    minimum_spend: Money = 0
    stackable: bool = False
    #: Empty on an order from before discounts had names.
    name: str = ""
    is_automatic: bool = False
    buy_quantity: int = 0
    get_quantity: int = 0
    order_limit: int | None = None
    #: None where the Y of "buy X, get Y" is the same as the X.
    get_products: tuple[int, ...] | None = None

    def __str__(self) -> str:
        return self.name if self.is_automatic else self.code

    @cached_property
    def covers(self) -> frozenset[int]:
        return frozenset(self.products)

    @cached_property
    def gives(self) -> frozenset[int]:
        return self.covers if self.get_products is None else frozenset(self.get_products)

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"percent": str(self.percent)}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Offer":
        typed: dict[str, Any] = {
            "percent": Decimal(data["percent"]),
            "products": tuple(data["products"]),
        }
        if data.get("get_products") is not None:
            typed["get_products"] = tuple(data["get_products"])
        return cls(**data | typed)

    def reaching(self, more: "Offer") -> "Offer":
        """On these terms, and on the products of `more` too."""
        given = None if self.get_products is None else tuple(sorted(self.gives | more.gives))
        return replace(self, products=tuple(sorted(self.covers | more.covers)), get_products=given)


def offers(coupons: Sequence[Coupon], products: Collection[int]) -> list[Offer]:
    """What these coupons offer on these products, in one query."""
    if not coupons:
        return []
    links = _links(coupons, products)
    inside = defaultdict(set)
    for product in products:
        for category in _with_ancestors(links["filed", product], links):
            inside[category].add(product)

    def named(coupon: Coupon, prefix: str) -> set[int] | None:
        """None if it names nothing at all."""
        own, categories = (links[prefix + name, coupon.pk] for name in ("products", "categories"))
        if not (own or categories):
            return None
        return own.intersection(products).union(*(inside[each] for each in categories))

    def offer(coupon: Coupon) -> Offer:
        covered, barred = named(coupon, ""), named(coupon, "excluded_") or set()
        given = named(coupon, "get_") if coupon.kind == Coupon.Kind.BUY_GET else None
        return Offer(
            code=coupon.code,
            kind=coupon.kind,
            products=tuple(sorted((set(products) if covered is None else covered) - barred)),
            amount=coupon.amount or 0,
            percent=coupon.percent or Decimal(0),
            cap=coupon.cap,
            minimum_spend=coupon.minimum_spend,
            stackable=coupon.stackable,
            name=coupon.name or coupon.code,
            is_automatic=coupon.is_automatic,
            buy_quantity=coupon.buy_quantity or 0,
            get_quantity=coupon.get_quantity or 0,
            order_limit=coupon.order_limit,
            get_products=None if given is None else tuple(sorted(given - barred)),
        )

    return [offer(coupon) for coupon in coupons]


Links = dict[tuple[str, int], set[int]]


def _links(coupons: Sequence[Coupon], products: Collection[int]) -> Links:
    """What each coupon names, by scope; where each product is `filed`; and each `parent`."""
    ids, products = [each.pk for each in coupons], list(products)
    # All the other products that a coupon names come as one row of 0, however many they are.
    product = Case(
        When(product__in=products, then=F("product")), default=0, output_field=BigIntegerField()
    )
    scopes = (
        getattr(Coupon, name)
        .through.objects.filter(coupon__in=ids)
        .values_list("coupon", product if name.endswith("products") else "category", Value(name))
        for name in (*SCOPES, *GET_SCOPES)
    )
    filed = Product.categories.through.objects.filter(product__in=products)
    parents = Category.objects.exclude(parent=None).order_by()
    rows = parents.values_list("pk", "parent", Value("parent")).union(
        filed.values_list("product", "category", Value("filed")), *scopes
    )
    links = defaultdict(set)
    for source, target, name in rows:
        links[name, source].add(target)
    return links


def _with_ancestors(categories: set[int], links: Links) -> Iterator[int]:
    seen: set[int] = set()
    while categories := categories - seen:
        yield from categories
        seen |= categories
        categories = {parent for each in categories for parent in links["parent", each]}
