"""An order with two parcels: each is told apart by what is in it."""

import pytest

from shop.orders import deliveries
from shop.orders.deliveries import Tracking
from tests.shop import factories as make
from tests.shop.trade import by_customer, by_staff, line_ids

pytestmark = pytest.mark.usefixtures("books")
FIRST = Tracking("Post", "A1", "https://post.example/A1A1/track?n=A1")
SECOND = Tracking("Courier", "B2", "https://courier.example/B2")


@pytest.fixture
def order(db):
    order = make.order(make.customer(), {make.variant(name=name): 1 for name in ("Mug", "Hat")})
    for line, tracking in zip(line_ids(order), (FIRST, SECOND), strict=True):
        by_staff(order, deliveries.ship, tracking, {line: 1})
    return order


def tracking_of(order):
    return [Tracking.of(parcel) for parcel in order.parcels.all()]


def test_a_correction_keeps_what_it_leaves_out_and_the_link_follows_the_number(api, order):
    body = {"parcel": order.parcels.first().pk, "tracking_number": "A9"}
    shown = api(make.owner()).post(f"/api/v1/staff/orders/{order.pk}/tracking/", body).json()
    corrected = Tracking("Post", "A9", "https://post.example/A1A1/track?n=A9")
    assert tracking_of(order) == [corrected, SECOND]
    assert "1 × Mug" in shown["last_change"][0]


def test_without_the_script_a_parcel_never_takes_the_details_of_another(client, order):
    client.force_login(make.owner())
    page = f"/admin/orders/order/{order.pk}/do/tracking/"
    form = {field.name: field.value() or "" for field in client.get(page).context["form"]}
    typed = {"once": "a", "parcel": order.parcels.first().pk, "tracking_number": "A9"}
    client.post(page, form | typed)
    first, second = tracking_of(order)
    assert (first.carrier, first.tracking_number, second) == ("Post", "A9", SECOND)


def test_only_the_last_parcel_makes_an_email_say_delivered(order, later, mailoutbox):
    later()
    mailoutbox.clear()
    for parcel in order.parcels.all():
        by_customer(order, deliveries.confirm_receipt, parcel.pk)
        later()
    first, last = mailoutbox
    assert first.subject.endswith(f"{order}: One parcel has arrived")
    assert ("1 × Mug" in first.body, "Hat" in first.body) == (True, False)
    assert last.subject.endswith(f"{order} has been delivered")
