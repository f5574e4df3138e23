import re

import pytest

from shop.orders.models import Order
from shop.payments import sandbox
from shop.payments.models import Payment
from tests.shop import factories as make

pytestmark = [pytest.mark.usefixtures("books"), pytest.mark.postgres]


@pytest.fixture
def buyer(api):
    guest = api()
    guest.post("/api/v1/cart/items/", {"variant": make.variant("50.00").pk})
    body = {"payment": "card", "email": "Guest@example.com", "new_address": make.ADDRESS}
    assert guest.post("/api/v1/orders/", body).status_code == 201
    sandbox.pay(Payment.objects.get())
    return guest


def link_in(mail):
    return re.search(r"http://\S+/orders/link/\S+", mail.body)[0]


def test_the_emailed_link_lets_a_guest_track_and_return_from_another_browser(
    api, buyer, later, mailoutbox
):
    order, elsewhere = make.deliver(Order.objects.get()), api()
    later()
    assert elsewhere.get(f"/api/v1/orders/{order.pk}/").status_code == 404
    opened = elsewhere.post("/api/v1/orders/open-link/", {"link": link_in(mailoutbox[0])}).json()
    assert opened["parcels"][0]["tracking_number"] == "TRACK1"
    items = [{"line": opened["lines"][0]["id"]}]
    returned = elsewhere.post(f"/api/v1/orders/{order.pk}/return/", {"items": items}).json()
    assert returned["returns"][0]["refund"] == "50.00"
    assert order.link_key not in str(returned)


def test_number_and_email_send_the_link_again_and_tell_the_asker_nothing(
    api, buyer, later, mailoutbox
):
    later()
    mailoutbox.clear()
    number, asker = Order.objects.get().pk, api()
    answers = [
        asker.post("/api/v1/orders/send-link/", {"number": number, "email": email}).json()
        for email in ["other@example.com", *["GUEST@example.com"] * 5]
    ]
    later()
    assert all(answer == answers[0] for answer in answers)
    assert [mail.to for mail in mailoutbox] == [["guest@example.com"]] * 3
    assert Order.objects.get().link_key in link_in(mailoutbox[0])
    assert asker.get("/api/v1/orders/").json()["results"] == []


def test_signing_up_with_a_guests_email_does_not_open_their_orders(api, buyer):
    namesake = api(make.customer(email="guest@example.com"))
    assert namesake.get("/api/v1/orders/").json()["results"] == []


def test_a_guest_is_asked_to_sign_in_to_use_a_deposit(api):
    guest = api()
    guest.post("/api/v1/cart/items/", {"variant": make.variant().pk})
    response = guest.post("/api/v1/orders/", {"payment": "deposit"})
    assert response.status_code == 401
    assert "Sign in" in response.json()["errors"][0]["detail"]


def test_a_guest_who_only_looks_leaves_no_session(api):
    assert "sessionid" not in api().get("/api/v1/cart/").cookies
