"""Telling a customer when their order comes, or where to collect it."""

from django.utils.translation import gettext as _

from shop.orders.changes import Change
from shop.orders.models import Order
from shop.pricing import delivery


def announce(change: Change) -> None:
    """The days count from when the order is confirmed, which a bank transfer can put off."""
    order, place = change.order, change.order.collected_at
    is_waiting = order.status in (Order.Status.CONFIRMED, Order.Status.PREPARING)
    if order.days_count_from or not is_waiting or not (order.shipping_days or place):
        return
    order.days_count_from = delivery.today()
    if place:
        change.note(f"{_('Collect it from %s.') % place.address} {place.instructions}".strip())
    if dates := order.arrival:
        change.note(f"{delivery.in_words(dates, is_pickup=bool(place))}.")
