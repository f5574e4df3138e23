"""Cancelling an order, or refunding part of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from shop.core import money
from shop.core.errors import Invalid, ShopError
from shop.core.money import Money
from shop.orders import closing, deliveries, documents, funds
from shop.orders.changes import Change, listing
from shop.orders.models import Order
from shop.payments import charges
from shop.payments.sources import Source


@dataclass(frozen=True)
class Credit:
    """What staff give back: units by line id, the delivery, and any further amount."""

    lines: Mapping[int, int] = field(default_factory=dict)
    delivery: bool = False
    amount: Money = 0
    restock: bool = False
    reason: str = ""


def cancel(change: Change, reason: str = "", refund_to: Source | None = None) -> None:
    """A customer can cancel until preparation starts, and staff until something ships."""
    order = change.order
    if not (change.actor.is_staff and order.status == Order.Status.PREPARING):
        funds.require_open(order)
    order.cancel_reason = reason
    items = listing({line: line.to_ship for line in change.lines if line.to_ship})
    change.note(_("Cancelled: %s.") % (items or order), _("Cancelled"))
    note_reason(change, reason)
    closing.close(change, Order.Status.CANCELLED, refund_to)


def refund(change: Change, credit: Credit, refund_to: Source | None = None) -> None:
    """Refund without waiting for a return. Units that have not shipped go first, and never will."""
    order = change.order
    if order.is_closed or order.status == Order.Status.UNPAID:
        raise ShopError("not_refundable", _("Only a paid order that is not closed is refunded."))
    units = change.units(credit.lines)
    if credit.amount < 0 or not (units or credit.delivery or credit.amount):
        raise Invalid("required", _("Say what to refund: items, the delivery or an amount."))
    for line, quantity in units.items():
        if quantity > line.to_ship + line.kept:
            raise ShopError(
                "over_refund",
                _("Only %(count)s of %(item)s left to refund.")
                % {"count": line.to_ship + line.kept, "item": line},
            )
    if credit.restock:
        closing.restock(change, units)
    delivery = order.shipping_total if credit.delivery else 0
    amount = documents.credit(
        order, credit.reason, units, delivery=delivery, goodwill=credit.amount
    )
    if not (amount or units):
        raise ShopError("over_refund", _("Nothing of the delivery is left to refund."))
    for line, quantity in units.items():
        unshipped = min(quantity, line.to_ship)
        line.cancelled += unshipped
        line.returned += quantity - unshipped
    change.save_counts()
    what = ", ".join(filter(None, [listing(units), order.shipping_name if credit.delivery else ""]))
    credited = _("Credited %s") % money.display(amount)
    change.note(f"{credited}: {what}." if what else f"{credited}.", _("Refund"))
    if credit.restock and units:
        change.note(_("The items go back into stock."))
    note_reason(change, credit.reason)
    if all(line.cancelled == line.quantity for line in change.lines):
        change.note(_("Nothing is left to ship, so the order is cancelled."))
        order.cancel_reason = credit.reason
        closing.close(change, Order.Status.CANCELLED, refund_to)
        return
    deliveries.update_status(change)
    charges.abandon(funds.payments_of(order))
    funds.balance(change, refund_to)


def note_reason(change: Change, reason: str) -> None:
    if reason:
        change.note(_("Reason: %s") % reason)
