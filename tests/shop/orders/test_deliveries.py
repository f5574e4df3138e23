import pytest

from shop.orders import deliveries
from shop.orders.deliveries import Tracking
from shop.orders.models import Parcel
from tests.shop import factories as make
from tests.shop.trade import by_customer, by_staff, line_ids, refused

pytestmark = [pytest.mark.usefixtures("books"), pytest.mark.postgres]


def test_an_order_follows_its_parcels_and_the_customer_hears_of_each_step(later, mailoutbox):
    user = make.customer()
    order = make.order(user, {make.variant(): 3})
    first = by_staff(order, deliveries.ship, Tracking("Post", "AB1"), {line_ids(order)[0]: 1})
    assert order.status == "partly_shipped"
    by_staff(order, deliveries.ship, Tracking("Post", "AB2"))
    by_staff(order, deliveries.track, first.pk, Parcel.Status.DELIVERED)
    assert order.status == "shipped"
    by_customer(order, deliveries.confirm_receipt)
    assert order.status == "delivered"
    assert [step.status for step in first.timeline.all()] == ["shipped", "delivered"]
    later()
    subjects = [mail.subject.split(str(order))[1] for mail in mailoutbox if mail.to == [user.email]]
    assert subjects == [
        " is confirmed",
        ": Part of it is on its way",
        " is on its way",
        ": One parcel has arrived",
        " has been delivered",
    ]


def test_no_unit_ships_twice():
    order = make.order(make.customer(), {make.variant(): 2})
    with refused("quantity"):
        by_staff(order, deliveries.ship, Tracking(), {line_ids(order)[0]: 3})
    by_staff(order, deliveries.ship, Tracking())
    with refused("nothing_to_ship"):
        by_staff(order, deliveries.ship, Tracking())


def test_an_unpaid_order_does_not_ship():
    order = make.order(make.customer(), {make.variant(): 1}, "card")
    with refused("not_paid"):
        by_staff(order, deliveries.ship, Tracking())


def test_a_mistyped_tracking_number_can_be_corrected():
    order = make.order(make.customer(), {make.variant(): 1})
    parcel = by_staff(order, deliveries.ship, Tracking("Post", "AB1"))
    by_staff(order, deliveries.correct_tracking, parcel.pk, tracking_number="AB2")
    assert order.parcels.get().tracking_number == "AB2"
    assert order.history.last().text.endswith("corrected to: Post AB2")
