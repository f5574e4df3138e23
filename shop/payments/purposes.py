"""How an app that takes money learns what became of it."""

from collections.abc import Callable
from dataclasses import dataclass

from shop.payments.models import Payment, Refund


@dataclass(frozen=True)
class Purpose:
    """Handlers, which run in the transaction that records the outcome."""

    #: Locks the subject. That lock guards its payments and refunds too.
    lock: Callable[[int], object]
    #: A payment succeeded or failed. It can succeed after the shop gave up on it.
    settled: Callable[[Payment], None]
    #: Staff made a refund at the gateway, not through the shop.
    refunded_outside: Callable[[Refund], None]
    #: A refund that was pending went through, or was turned down.
    refund_settled: Callable[[Refund], None] = lambda _refund: None


registry: dict[str, Purpose] = {}
