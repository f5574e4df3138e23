"""How an app that takes money learns what became of it."""

from collections.abc import Callable
from dataclasses import dataclass

from shop.core.money import Money
from shop.payments.models import Dispute, Payment, Refund


@dataclass(frozen=True)
class Outlook:
    """What would become of a transfer if it were marked as paid now."""

    #: For staff. Empty if it would simply pay what it was meant to.
    warning: str = ""
    can_revive: bool = False


@dataclass(frozen=True)
class Purpose:
    """Handlers, which run in the transaction that records the outcome."""

    #: Locks the subject. That lock guards its payments and refunds too.
    lock: Callable[[int], object]
    #: A payment succeeded or failed. It can succeed after the shop gave up on it.
    settled: Callable[[Payment], None]
    #: Money went back at the gateway, not through the shop: by staff, or by a lost dispute.
    refunded_outside: Callable[[Refund], None]
    #: A payment turns out to take days, or has gone from the customer to the banks.
    clearing: Callable[[Payment], None] = lambda _payment: None
    #: A refund that was pending went through, or was turned down.
    refund_settled: Callable[[Refund], None] = lambda _refund: None
    #: This went back at the gateway a second time. Takes back what it can, and says how much.
    recover: Callable[[Refund], Money] = lambda _refund: 0
    #: A dispute began, or reached another stage. The money of a lost one is booked afterwards.
    disputed: Callable[[Dispute], None] = lambda _dispute: None
    outlook: Callable[[Payment], Outlook] = lambda _payment: Outlook()
    #: Opens an expired subject again, for a transfer that is about to be recorded.
    revive: Callable[[Payment], None] = lambda _payment: None


registry: dict[str, Purpose] = {}
