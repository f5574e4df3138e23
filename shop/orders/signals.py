"""What an app of your own can hear of an order. docs/extending/signals.md says when each is sent.

Each receiver is called from a job of its own, which commits with the event. So it hears nothing of
a change that was rolled back, and one that fails is called again without the others.
"""

from collections.abc import Callable, Hashable
from typing import Any

from asgiref.sync import async_to_sync, iscoroutinefunction
from django.db.models import Model
from django.dispatch import Signal
from django.utils.translation import gettext as _

from shop.jobs import services as jobs
from shop.orders.models import Order, Parcel
from shop.payments.models import Refund

__all__ = ["order_cancelled", "order_paid", "order_placed", "order_refunded", "order_shipped"]

Receiver = Callable[..., Any]
#: What a receiver can be given, by the name of its argument.
ARGUMENTS: dict[str, Any] = {"order": Order, "parcel": Parcel, "refund": Refund}

_signals: dict[str, "OrderSignal"] = {}


class OrderSignal(Signal):
    """Keeps its own list of receivers, since Django's has no public way to call one of them."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self.listeners: dict[Hashable, Receiver] = {}
        self.conditions: dict[str, Callable[[Order], object]] = {}
        _signals[name] = self

    def connect(
        self,
        receiver: Receiver,
        sender: object = None,
        weak: bool = True,
        dispatch_uid: Hashable | None = None,
        *,
        when: Callable[[Order], object] | None = None,
    ) -> None:
        """`when` spares a job for each order that the receiver would ignore."""
        if when:
            self.conditions[_path(receiver)] = when
        super().connect(receiver, sender, weak, dispatch_uid)
        self.listeners.setdefault(dispatch_uid or receiver, receiver)

    def disconnect(
        self,
        receiver: Receiver | None = None,
        sender: object = None,
        dispatch_uid: Hashable | None = None,
    ) -> bool:
        self.listeners.pop(dispatch_uid or receiver, None)
        return super().disconnect(receiver, sender, dispatch_uid)

    def announce(self, order: Order, **more: Model) -> None:
        """Call it inside the transaction that makes it true."""
        ids = {name: row.pk for name, row in {"order": order, **more}.items()}
        for path in dict.fromkeys(map(_path, self.listeners.values())):
            if path not in self.conditions or self.conditions[path](order):
                jobs.schedule(deliver, self.name, path, ids)


order_placed = OrderSignal("order_placed")
order_paid = OrderSignal("order_paid")
order_shipped = OrderSignal("order_shipped")
order_cancelled = OrderSignal("order_cancelled")
order_refunded = OrderSignal("order_refunded")


def deliver(name: str, path: str, ids: dict[str, int]) -> None:
    signal = _signals[name]
    if not (receivers := [each for each in signal.listeners.values() if _path(each) == path]):
        raise jobs.GiveUp(_("%s no longer listens for this. Ask your developer.") % path)
    rows = {argument: ARGUMENTS[argument].objects.get(pk=pk) for argument, pk in ids.items()}
    for receiver in receivers:
        call = async_to_sync(receiver) if iscoroutinefunction(receiver) else receiver
        call(signal=signal, sender=Order, **rows)


def _path(receiver: Receiver) -> str:
    """The same in every process, which an id is not."""
    named = receiver if hasattr(receiver, "__qualname__") else type(receiver)
    return f"{named.__module__}.{named.__qualname__}"
