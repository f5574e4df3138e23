"""Parcels that nobody confirms."""

from datetime import timedelta

import pytest
from django.utils import timezone

from shop.core.models import Shop
from shop.orders import deliveries, unconfirmed
from shop.orders.models import Order, Parcel
from shop.refunds import cancellations, requests
from tests.shop import factories as make
from tests.shop.trade import by_staff, line_ids

pytestmark = pytest.mark.usefixtures("books")


@pytest.fixture
def status_after(later):
    def wait(order, days):
        later(days=days)
        unconfirmed.deliver_soon()
        later()
        order.refresh_from_db()
        return order.status

    return wait


def shipped():
    order = make.order(make.customer(), {make.variant(): 1})
    return order, by_staff(order, deliveries.ship, deliveries.Tracking("Post", "A1"))


def test_it_counts_as_delivered_in_the_end_and_says_so_with_no_email(status_after, mailoutbox):
    order, _parcel = shipped()
    due = timezone.now() + timedelta(days=14)
    assert status_after(order, 13) == "shipped"
    mailoutbox.clear()
    assert status_after(order, 5) == "delivered"
    assert abs(order.parcels.get().delivered - due) < timedelta(hours=1)
    assert "Assumed" in order.history.last().text and not mailoutbox
    assert list(requests.returnable(order, order.goods).values()) == [1]


@pytest.mark.parametrize("why", ["lost", "delayed", "refunded", "off", "promised"])
def test_some_parcels_are_never_assumed(status_after, why):
    order, parcel = shipped()
    if why == "off":
        Shop.objects.update(delivery_days=0)
    elif why == "promised":
        Order.objects.update(shipping_days=[20, 30], days_count_from=timezone.localdate())
    elif why == "refunded":
        by_staff(order, cancellations.refund, cancellations.Credit({line_ids(order)[0]: 1}))
    else:
        by_staff(order, deliveries.track, parcel.pk, Parcel.Status(why))
    assert status_after(order, 20) == "shipped"


def test_staff_can_say_that_it_never_came_after_all(status_after):
    order, parcel = shipped()
    status_after(order, 15)
    by_staff(order, deliveries.track, parcel.pk, Parcel.Status.LOST)
    assert (status_after(order, 15), order.parcels.get().delivered) == ("shipped", None)


def test_a_backlog_is_worked_through(status_after, monkeypatch):
    monkeypatch.setattr(unconfirmed, "AT_A_TIME", 1)
    _first, (last, _parcel) = shipped(), shipped()
    assert status_after(last, 15) == "delivered"
