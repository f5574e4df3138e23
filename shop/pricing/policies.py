"""What `SHOP_TAX` and `SHOP_SHIPPING` are asked, and what they answer.

Neither sees the discounts, so one answer holds for every coupon that is tried. To turn a sale
down, raise `ShopError`: the shopper reads its message.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from decimal import Decimal
from typing import Any, Protocol

from shop.accounts.models import Postal, User
from shop.pricing.lines import Item, Rate

__all__ = ["Item", "Place", "Rate", "Sale", "ShippingPolicy", "TaxPolicy", "TaxRates"]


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
    def of(cls, address: Postal) -> "Place":
        return cls(*(str(getattr(address, each.name)) for each in fields(cls)))


@dataclass(frozen=True)
class Sale:
    to: Place
    items: tuple[Item, ...]
    #: None for a guest.
    customer: User | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict, hash=False)

    @property
    def grams(self) -> int:
        return sum(item.grams * item.quantity for item in self.items)


@dataclass(frozen=True)
class TaxRates:
    """In percent: one for each of the sale's items, in their order, and one for shipping."""

    items: Sequence[Decimal]
    shipping: Decimal


class TaxPolicy(Protocol):
    def rates(self, sale: Sale) -> TaxRates: ...


class ShippingPolicy(Protocol):
    def rates(self, sale: Sale) -> Sequence[Rate]:
        """The ways to deliver. The sale has no fees among its items."""
