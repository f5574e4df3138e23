"""What `SHOP_TAX` and `SHOP_SHIPPING` are asked, and what they answer.

Neither sees the discounts, so one answer holds for every coupon that is tried. To turn a sale
down, raise `ShopError`: the shopper reads its message.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from decimal import Decimal
from typing import Any, Protocol, Self

from shop.accounts.models import Postal, User
from shop.pricing.delivery import Pickup
from shop.pricing.lines import Item, Rate
from shop.pricing.tax.parts import Stack, Tax, combined

__all__ = [
    "Item",
    "Pickup",
    "Place",
    "Rate",
    "Sale",
    "ShippingPolicy",
    "Tax",
    "TaxPolicy",
    "TaxRates",
]


@dataclass(frozen=True)
class Place:
    """An address as the shopper wrote it. The country is its ISO code."""

    country: str
    region: str = ""
    postcode: str = ""
    city: str = ""
    line1: str = ""
    line2: str = ""

    @classmethod
    def of(cls, address: Postal | Pickup) -> "Place":
        return cls(*(str(getattr(address, each.name)) for each in fields(cls)))


@dataclass(frozen=True)
class Sale:
    to: Place
    items: tuple[Item, ...]
    #: None for a guest.
    customer: User | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict, hash=False)
    #: As the buyer gave it, whether or not staff have accepted it.
    vat_number: str = ""

    @property
    def grams(self) -> int:
        return sum(item.grams * item.quantity for item in self.items)


class Percent(Decimal):
    """What some taxes come to. It keeps their names for as long as it is passed on as it is."""

    taxes: Stack

    def __new__(cls, taxes: Stack) -> Self:
        percent = super().__new__(cls, combined(taxes))
        percent.taxes = taxes
        return percent

    def __reduce__(self) -> Any:
        return Percent, (self.taxes,)


class AsTheGoods(Decimal):
    """Shipping is taxed as the goods that it carries. As a number, this is the standard rate."""


@dataclass(frozen=True)
class TaxRates:
    """A percent or a list of `Tax`: for each of the sale's items, in order, and for shipping."""

    items: Sequence[Decimal | Sequence[Tax]]
    shipping: Decimal | Sequence[Tax] = field(default_factory=AsTheGoods)


class TaxPolicy(Protocol):
    def rates(self, sale: Sale) -> TaxRates: ...


class ShippingPolicy(Protocol):
    def rates(self, sale: Sale) -> Sequence[Rate]:
        """The ways to deliver. The sale has no fees among its items."""
