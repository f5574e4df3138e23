"""Reading all that an order's serializer shows."""

from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from typing import Any

from django.conf import settings
from django.db.models import Prefetch, prefetch_related_objects

from shop.actions import registered
from shop.orders import funds
from shop.orders.models import Event, Order, OrderLine, Parcel
from shop.payments.models import Payment
from shop.refunds import requests
from shop.refunds.models import Return
from shop.representations.cart import describe_savings
from shop.representations.shipping import describe_delivery
from shop.sales.pictures import gallery

#: What `ReturnSerializer` reads.
RETURN_ROWS = ("items__line", "items__replacement", "photos")


class OrderDetail:
    """An order with all that belongs to it, read in a number of queries that does not grow."""

    def __init__(self, pk: int) -> None:
        lines = Prefetch("lines", OrderLine.objects.select_related("variant"))
        self.order = Order.objects.prefetch_related(lines).get(pk=pk)
        self._lines = self.order.goods
        self.parcels: list[Parcel] = []
        self.returns: list[Return] = []
        if any(line.shipped for line in self._lines):
            returns = [f"returns__{rows}" for rows in RETURN_ROWS]
            parcels = ["parcels__lines__line", "parcels__timeline"]
            prefetch_related_objects([self.order], *parcels, *returns)
            self.parcels = list(self.order.parcels.all())
            self.returns = list(self.order.returns.all())
        self.currency = settings.SHOP_CURRENCY

    def __getattr__(self, name: str) -> Any:
        return getattr(self.order, name)

    @cached_property
    def returnable(self) -> dict[int, int]:
        return requests.returnable(self.order, self._lines)

    @property
    def lines(self) -> list[dict[str, Any]]:
        prefetch_related_objects([line for line in self._lines if line.replaces_id], "replaces")
        images = gallery.urls([line.variant for line in self._lines if line.variant])
        return [
            vars(line)
            | {"subtotal": line.subtotal, "returnable": self.returnable[line.pk]}
            | ({"is_gift_card": True} if line.gift_card else {})
            | {"image": line.variant and images[line.variant.pk]}
            for line in self._lines
        ]

    @cached_property
    def history(self) -> list[Event]:
        return list(self.order.history.filter(staff_only=False))

    @property
    def last_change(self) -> list[str]:
        return last_change(self.history)

    @property
    def can(self) -> list[str]:
        return [a.can for a in registered(Order) if a.can and a.is_offered(self.order)]

    @property
    def delivery(self) -> dict[str, Any]:
        return describe_delivery(self.order.arrival, self.order.collected_at)

    @property
    def coupons(self) -> list[dict[str, Any]]:
        return describe_savings(self.order.savings, self.order.terms)

    @property
    def payment_note(self) -> str:
        return funds.cash_in_words(self.order)

    @property
    def expires(self) -> datetime | None:
        """A payment that takes days holds the order past its own deadline."""
        if self.order.expires and (slow := [each for each in self.payments if each.is_clearing]):
            return slow[-1].expires if slow[-1].action_url else None
        return self.order.expires

    @cached_property
    def payments(self) -> Sequence[Payment]:
        return list(funds.payments_of(self.order).prefetch_related("refunds"))


def last_change(history: Sequence[Event]) -> list[str]:
    """The last thing that a person did, and what has come of it since."""
    by_people = [each.created for each in history if each.role != Event.Role.SHOP]
    return [each.text for each in history if by_people and each.created >= by_people[-1]]
