from datetime import date

import pytest
from django.test import Client

from shop.accounts.shopper import Shopper
from shop.carts import services as carts
from shop.core.metadata import MAX_BYTES
from shop.orders import changes
from shop.orders.models import Order
from shop.orders.reorder import restore_cart
from shop.privacy import erasure
from tests.shop import factories as make
from tests.shop.trade import refused

NOTE = {"note": {"text": "For <b>Kim</b> 🎁"}}


@pytest.fixture
def shopper(db):
    shopper = Shopper(make.customer("50.00"))
    carts.set_metadata(shopper, "note", NOTE["note"])
    return shopper


@pytest.mark.postgres
def test_it_goes_from_the_cart_to_its_order_and_no_further(shopper):
    order = make.order(shopper, {make.variant(): 1})
    assert (order.metadata, carts.metadata(shopper)) == (NOTE, {})
    changes.set_metadata(order.pk, "sent", [date(2026, 1, 2), "\\u0000"])
    changes.set_metadata(order.pk, "note", None)
    assert Order.objects.get().metadata == {"sent": ["2026-01-02", "\\u0000"]}


@pytest.mark.parametrize(
    ("value", "code"),
    [
        ("é" * (MAX_BYTES // 2), "too_long"),
        ("a\0", "invalid"),
        ("\\\0", "invalid"),
        ("\ud800", "invalid"),
        (float("nan"), "invalid"),
    ],
    ids=range(5),
)
def test_what_a_database_could_not_keep_is_refused(shopper, value, code):
    with refused(code):
        carts.set_metadata(shopper, "more", value)
    assert carts.metadata(shopper) == NOTE


def test_signing_in_keeps_both_carts_keys_or_says_that_they_do_not_fit(shopper):
    guest = Shopper(guest="guest")
    carts.set_metadata(guest, "large", "x" * (MAX_BYTES - 20))
    assert "choose them again" in carts.merge(guest, shopper)[0]
    carts.set_metadata(guest, "small", 1)
    assert carts.merge(guest, shopper) == []
    assert carts.metadata(shopper) == NOTE | {"small": 1}


def test_an_unpaid_order_gives_the_cart_back_only_what_came_from_it(shopper):
    order = make.order(shopper, {make.variant(): 1}, "card")
    changes.set_metadata(order.pk, "warehouse", {"booking": 7})
    restore_cart(shopper, order.pk)
    assert carts.metadata(shopper) == NOTE


def test_staff_see_it_as_text_and_a_shopper_cannot_send_any(api, shopper):
    carts.add(shopper, make.variant().pk)
    api(shopper.user).post("/api/v1/orders/", {"payment": "deposit", "metadata": {"vip": True}})
    assert not Order.objects.filter(metadata__has_key="vip")
    order = Order.objects.first() or make.order(shopper, {})
    owner, office = make.owner(), Client()
    office.force_login(owner)
    assert api(owner).get(f"/api/v1/staff/orders/{order.pk}/").json()["metadata"] == NOTE
    page = office.get(f"/admin/orders/order/{order.pk}/change/").text
    assert "Note › Text" in page and "For &lt;b&gt;Kim&lt;/b&gt; 🎁" in page
    assert "metadata" not in api(shopper.user).get(f"/api/v1/orders/{order.pk}/").json()


def test_a_customer_downloads_it_and_erases_it(api, shopper):
    make.deliver(make.order(shopper, {make.variant(): 1}))
    carts.set_metadata(shopper, "next", 1)
    data = api(shopper.user).get("/api/v1/account/export/").json()
    assert (data["orders"][0]["metadata"], data["cart_metadata"]) == (NOTE, {"next": 1})
    erasure.erase(shopper.user)
    assert (Order.objects.get().metadata, carts.metadata(shopper)) == ({}, {})
