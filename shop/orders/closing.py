"""Ending an order before anything has shipped. Money, stock and coupons all come back, once."""

from collections.abc import Callable
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.dispatch import Signal
from django.utils import timezone
from django.utils.translation import gettext as _

from shop.core import money
from shop.coupons import services as coupons
from shop.orders import deliveries, documents, funds, lost_offers, signals
from shop.orders.changes import Actor, Change, Units, by_variant, changing, listing
from shop.orders.models import Order, OrderLine
from shop.payments import charges
from shop.payments.sources import Source
from shop.sales import stock

#: How soon an overdue order is looked at again, while its gateway cannot say whether it is paid.
RECHECK = timedelta(minutes=15)
#: Sent with the `change` after which its order sends nothing more.
stopping = Signal()


def close(change: Change, status: Order.Status, refund_to: Source | None = None) -> None:
    order = change.order
    units = {line: line.cancellable for line in change.lines if line.cancellable}
    for line, quantity in units.items():
        line.cancelled += quantity
    restock(change, units)
    change.save_counts()
    coupons.release(order.pk)
    order.status, order.expires, order.credited = status, None, order.total
    order.held_back = 0
    documents.reverse(order, str(status.label))
    change.announce(signals.order_cancelled)
    if charges.clearing(funds.payments_of(order)).exists():
        change.note(_("We cannot stop your payment. If it reaches us, we refund it."))
    charges.abandon(funds.payments_of(order))
    funds.balance(change, refund_to)


def stop(change: Change, reason: str) -> None:
    """Send nothing more, and so ask for no difference. The caller then calls `balance`."""
    stopping.send(Change, change=change)
    charges.abandon(funds.payments_of(change.order))
    cancel_unshipped(change, change.lines, reason)


def cancel_unshipped(change: Change, lines: list[OrderLine], reason: str) -> None:
    """Credit what these lines have yet to ship, and shelve it. The caller then calls `balance`."""
    order = change.order
    if not (units := {line: line.to_ship for line in lines if line.to_ship}):
        return
    change.note(_("We will not send: %s.") % listing(units))
    if all(line.cancelled + units.get(line, 0) == line.quantity for line in change.goods):
        change.note(_("Nothing is left to ship, so the order is cancelled."))
        order.cancel_reason = reason
        close(change, Order.Status.CANCELLED)
        return
    restock(change, units)
    held_back = lost_offers.hold_back(change, units, at_least=order.due)
    documents.credit(order, reason, units, unshipped=units, held_back=held_back)
    for line, quantity in units.items():
        line.cancelled += quantity
    change.save_counts()
    drop_delivery(change, reason)
    deliveries.update_status(change)


def drop_delivery(change: Change, reason: str) -> None:
    """Credit the delivery and the fees, if only gift cards are left and nothing ever shipped."""
    if change.to_ship or any(line.shipped for line in change.lines):
        return
    order, fees = change.order, change.standing_fees
    if amount := documents.credit(order, reason, fees, delivery=order.shipping_total):
        change.note(_("Nothing is left to ship, so %s more comes off.") % money.display(amount))
    for line, quantity in fees.items():
        line.cancelled += quantity
    change.save_counts()


def restock(change: Change, units: Units) -> None:
    for line in change.goods:
        line.restocked += units.get(line, 0)
    stock.put_back(by_variant(units), change.order.pk)


def expire(order_id: int) -> datetime | None:
    """Close an order that was not paid in time."""
    return when_overdue(Order.objects.filter(pk=order_id, status=Order.Status.UNPAID), _expire)


def expire_if_overdue(change: Change) -> None:
    """For an order that outlived its deadline only because a payment was still under way."""
    order = change.order
    is_late = order.status == Order.Status.UNPAID and _is_overdue(order)
    if is_late and not charges.unsettled(funds.payments_of(order)).exists():
        _expire(change)


def when_overdue(orders: QuerySet[Order], give_up: Callable[[Change], None]) -> datetime | None:
    """A job's body: give up on the order, if it is overdue and known not to have been paid."""
    if not (order := orders.first()):
        return None
    # Listed before the deadline is read again, as a payment that begins meanwhile moves it.
    payments = list(charges.unsettled(funds.payments_of(order)))
    order.refresh_from_db()
    if not _is_overdue(order):
        return order.expires
    if not charges.call_off(payments):
        return timezone.now() + RECHECK
    with changing(order.pk, Actor()) as change:
        if _is_overdue(change.order):
            give_up(change)
    return change.order.expires


def _expire(change: Change) -> None:
    change.note(
        _("The order expired, as it was not paid in time."),
        _("%s has expired") % change.order,
        mailed=_(
            "Your payment did not reach us in time, so we have cancelled the order. "
            "If you would still like these items, you are welcome to order them again."
        ),
    )
    close(change, Order.Status.EXPIRED)


def _is_overdue(order: Order) -> bool:
    return order.expires is not None and order.expires <= timezone.now()
