"""A coupon as plain data: what it takes off, and from which of a cart's products."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from decimal import Decimal
from typing import Any

from django.db.models import Value

from shop.core.money import Money
from shop.coupons.models import Coupon
from shop.sales.categories import Tree
from shop.sales.models import Product

SCOPES = ("products", "categories", "excluded_products", "excluded_categories")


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

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"percent": str(self.percent)}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Offer":
        typed: dict[str, Any] = {
            "percent": Decimal(data["percent"]),
            "products": tuple(data["products"]),
        }
        return cls(**data | typed)


def offers(coupons: Sequence[Coupon], products: Collection[int]) -> list[Offer]:
    """What these coupons offer on these products, in at most three queries."""
    if not coupons:
        return []
    scopes = _scopes(coupons)
    by_category = any(scopes[each.pk, name] for each in coupons for name in SCOPES[1::2])
    tree = Tree() if by_category else None
    filed = Product.categories.through.objects.filter(product__in=list(products))
    placed = list(filed.values_list("product", "category")) if by_category else []

    def named(coupon: Coupon, prefix: str) -> set[int]:
        categories = tree.with_descendants(scopes[coupon.pk, f"{prefix}categories"]) if tree else ()
        within = {product for product, category in placed if category in categories}
        return within | scopes[coupon.pk, f"{prefix}products"]

    def covered(coupon: Coupon) -> tuple[int, ...]:
        narrow = scopes[coupon.pk, "products"] or scopes[coupon.pk, "categories"]
        included = named(coupon, "") & set(products) if narrow else set(products)
        return tuple(sorted(included - named(coupon, "excluded_")))

    return [
        Offer(
            code=coupon.code,
            kind=coupon.kind,
            products=covered(coupon),
            amount=coupon.amount or 0,
            percent=coupon.percent or Decimal(0),
            cap=coupon.cap,
            minimum_spend=coupon.minimum_spend,
            stackable=coupon.stackable,
        )
        for coupon in coupons
    ]


def _scopes(coupons: Sequence[Coupon]) -> dict[tuple[int, str], set[int]]:
    first, *rest = (
        getattr(Coupon, name)
        .through.objects.filter(coupon__in=coupons)
        .values_list("coupon", "product" if name.endswith("products") else "category", Value(name))
        for name in SCOPES
    )
    scopes = defaultdict(set)
    for coupon, target, name in first.union(*rest, all=True):
        scopes[coupon, name].add(target)
    return scopes
