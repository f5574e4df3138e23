"""Which events a change to an order amounts to, from how the order stood before and after."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.db.models import Max, Sum

from shop.orders import signals
from shop.orders.changes import Change
from shop.orders.models import Order
from shop.refunds.models import Return
from shop.sales.models import StockMove
from shop.webhooks.models import EventType

_ANNOUNCED = {
    signals.order_placed: EventType.ORDER_PLACED,
    signals.order_paid: EventType.ORDER_PAID,
    signals.order_shipped: EventType.ORDER_SHIPPED,
    signals.order_cancelled: EventType.ORDER_CANCELLED,
    signals.order_refunded: EventType.ORDER_REFUNDED,
}
_DECISIONS = {
    Return.Status.REJECTED.value: EventType.RETURN_REJECTED,
    Return.Status.CANCELLED.value: EventType.RETURN_CANCELLED,
}


class Happening(NamedTuple):
    type: EventType
    #: The part of the order that it is about, if any: "parcel", "refund" or "return", and its id.
    part: str = ""
    pk: int = 0


class Progress(NamedTuple):
    """How far a return has come."""

    status: str = Return.Status.REQUESTED
    kind: str = ""
    units: int = 0
    received: int = 0
    settled: int = 0


@dataclass(frozen=True)
class Standing:
    """How an order stands. With no arguments, one that is yet to be placed."""

    status: str = ""
    terms: Any = None
    returns: dict[int, Progress] = field(default_factory=dict)
    last_move: int = 0

    @classmethod
    def of(cls, change: Change) -> "Standing":
        moves = StockMove.objects.filter(order=change.order.pk)
        last_move = moves.aggregate(last=Max("pk"))["last"] or 0
        return cls(change.order.status, _terms(change), _returns(change), last_move)


def happenings(change: Change, before: Standing) -> list[Happening]:
    order = change.order
    found = [
        Happening(_ANNOUNCED[signal], *next(((name, row.pk) for name, row in more.items()), ()))
        for signal, more in change.announced
    ]
    if order.status == Order.Status.DELIVERED != before.status:
        found.append(Happening(EventType.ORDER_DELIVERED))
    for pk, now in _returns(change).items():
        found += [Happening(step, "return", pk) for step in _steps(before.returns.get(pk), now)]
    # New terms are told even beside a refund, which a warehouse has no reason to listen for.
    has_new_terms = before.status and not order.is_closed and _terms(change) != before.terms
    if has_new_terms or (change.steps and not found):
        found.append(Happening(EventType.ORDER_CHANGED))
    return list(dict.fromkeys(found))


def _terms(change: Change) -> object:
    order = change.order
    units = [(line.pk, line.variant_id, line.quantity, line.cancelled) for line in change.lines]
    return units, order.postal(), order.shipping_name, order.pickup, order.total


def _returns(change: Change) -> dict[int, Progress]:
    if not any(line.shipped for line in change.lines):
        return {}
    sums = [Sum(f"items__{name}", default=0) for name in ("quantity", "received", "settled")]
    rows = Return.objects.filter(order=change.order).order_by("pk")
    return {pk: Progress(*rest) for pk, *rest in rows.values_list("pk", "status", "kind", *sums)}


def _steps(before: Progress | None, now: Progress) -> Iterator[EventType]:
    """One change can take a return several steps, as when it is received and paid out at once."""
    was = before or Progress(kind=now.kind, units=now.units)
    if before is None:
        yield EventType.RETURN_REQUESTED
    if was.status == Return.Status.REQUESTED and now.status == Return.Status.APPROVED:
        yield EventType.RETURN_APPROVED
    if now.received > was.received:
        yield EventType.RETURN_ARRIVED
    if now.settled > was.settled or now.status == Return.Status.RECEIVED != was.status:
        yield EventType.RETURN_SETTLED
    if now.status != was.status and now.status in _DECISIONS:
        yield _DECISIONS[now.status]
    elif (now.kind, now.units) != (was.kind, was.units):
        yield EventType.RETURN_CHANGED
