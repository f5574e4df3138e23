"""An order that its customer collects is never said to be shipped or delivered."""

import pytest
from django.test import Client

from shop.core.models import Shop
from shop.orders import deliveries, unconfirmed
from tests.shop import factories as make
from tests.shop.trade import by_staff

PLACE = {"pickup_line1": "1 Shop Lane", "pickup_country": "US"}


@pytest.fixture
def order(db):
    make.shipping("5.00"), make.tax("10"), Shop.current()
    Shop.objects.update(cash_on_delivery_limit=15000, email="shop@example.com")
    counter = make.shipping("0", "Counter", is_pickup=True, **PLACE)
    mugs = {make.variant("40.00", 5): 1}
    return make.order(make.customer(), mugs, "cash_on_delivery", shipping_method=counter.pk)


def test_staff_are_not_given_an_address_to_send_it_to(order, later, mailoutbox):
    later()
    [email] = [each for each in mailoutbox if each.to == ["shop@example.com"]]
    assert email.subject.endswith("$44.00, to be paid at pick-up")
    assert "collects it from 1 Shop Lane." in email.body
    assert order.line1 not in email.body


def test_it_is_ready_to_collect_and_then_collected(order, client, later, mailoutbox):
    office, admin = Client(), f"/admin/orders/order/{order.pk}"
    office.force_login(make.owner())
    client.force_login(order.customer)

    def press(route, words):
        assert words in office.get(f"{admin}/change/").text
        page = office.get(f"{admin}/do/{route}/")
        assert "Carrier" not in page.text
        assert "In transit" not in page.text
        values = {each.name: each.value() or "" for each in page.context["form"]}
        assert office.post(f"{admin}/do/{route}/", values | {"once": route}).status_code == 302
        later()

    for route, button, status in [
        ("ship", "Ready to collect", "Ready to collect"),
        ("track", "Mark as collected", "Collected"),
    ]:
        press(route, button)
        assert mailoutbox[-1].subject.endswith(status.lower())
        pages = [client.get(url) for url in ("/orders/", order.get_absolute_url())]
        for page in [*pages, office.get(f"{admin}/change/")]:
            assert status in page.text
            assert "Shipped" not in page.text
            assert "Delivered" not in page.text


def test_nobody_is_assumed_to_have_collected_it(order, later):
    by_staff(order, deliveries.ship, deliveries.Tracking())
    later(days=60)
    unconfirmed.deliver_soon()
    later()
    assert order.parcels.get().delivered is None
