"""Ending an order before anything has shipped. Money, stock and coupons all come back, once."""

from collections import Counter
from datetime import datetime

from django.utils import timezone
from django.utils.translation import gettext as _

from shop.coupons import services as coupons
from shop.orders import documents, funds
from shop.orders.changes import Actor, Change, Units, changing
from shop.orders.models import Order
from shop.payments import charges
from shop.payments.sources import Source
from shop.sales import stock


def close(change: Change, status: Order.Status, refund_to: Source | None = None) -> None:
    order = change.order
    units = {line: line.to_ship for line in change.lines if line.to_ship}
    for line, quantity in units.items():
        line.cancelled += quantity
    restock(change, units)
    change.save_counts()
    coupons.release(order.pk)
    order.status, order.expires, order.credited = status, None, order.total
    documents.reverse(order, str(status.label))
    charges.abandon(funds.payments_of(order))
    funds.balance(change, refund_to)


def restock(change: Change, units: Units) -> None:
    by_variant: Counter[int] = Counter()
    for line, quantity in units.items():
        line.restocked += quantity
        by_variant[line.variant_id] += quantity
    stock.put_back(by_variant, change.order.pk)


def expire(order_id: int) -> datetime | None:
    """Close an order that was not paid in time."""
    with changing(order_id, Actor()) as change:
        expires = change.order.expires
        if expires and expires <= timezone.now():
            change.note(_("The order expired, as it was not paid in time."), _("Expired"))
            close(change, Order.Status.EXPIRED)
    return change.order.expires
