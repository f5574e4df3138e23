"""Reading all that an order's serializer shows."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from django.conf import settings
from django.db.models import Exists, Model, OuterRef, Prefetch, QuerySet, prefetch_related_objects

import precompiled
from shop.orders import funds
from shop.orders.models import Event, Order, OrderLine, Parcel
from shop.payments import charges
from shop.payments.models import Payment, Refund
from shop.refunds import options, requests
from shop.refunds.models import Return

#: What `ReturnSerializer` reads.
RETURN_ROWS = ("items__line", "items__replacement")


class OrderDetail:
    """An order with all that belongs to it, read in a number of queries that does not grow."""

    def __init__(self, pk: int) -> None:
        (self.order,) = _orders(pk)
        self._lines = _lines(pk)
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
        return [
            vars(line) | {"subtotal": line.subtotal, "returnable": self.returnable[line.pk]}
            for line in self._lines
        ]

    @cached_property
    def history(self) -> list[Event]:
        return _history(self.order.pk)

    @property
    def last_change(self) -> list[str]:
        return last_change(self.history)

    @property
    def can(self) -> list[str]:
        return options.available(self.order, self.parcels, self.returnable)

    @property
    def coupons(self) -> list[dict[str, Any]]:
        return [{"code": code, "saves": saves} for code, saves in self.order.savings.items()]

    @property
    def payments(self) -> Sequence[Payment]:
        payments = _payments(self.order.pk)
        some = any(payment.refunded for payment in payments)
        lookup: Any = "refunds" if some else _none("refunds", Refund)
        prefetch_related_objects(payments, lookup)
        return payments


def last_change(history: Sequence[Event]) -> list[str]:
    """The last thing that a person did, and what has come of it since."""
    by_people = [each.created for each in history if each.role != Event.Role.SHOP]
    return [each.text for each in history if by_people and each.created >= by_people[-1]]


@precompiled.select
def _orders(pk: int) -> QuerySet[Order]:
    return Order.objects.filter(pk=pk)


@precompiled.select
def _lines(order: int) -> QuerySet[OrderLine]:
    return OrderLine.objects.filter(order=order)


@precompiled.select
def _history(order: int) -> QuerySet[Event]:
    return Event.objects.filter(order=order, staff_only=False)


@precompiled.select
def _payments(order: int) -> QuerySet[Any]:
    refunded = Exists(Refund.objects.filter(payment=OuterRef("pk")))
    return charges.of(funds.PURPOSE, order).annotate(refunded=refunded)


def _none(relation: str, model: type[Model]) -> Prefetch:
    """Marks a relation as known to be empty, which saves its query."""
    return Prefetch(relation, model._default_manager.none())
