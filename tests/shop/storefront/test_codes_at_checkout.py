"""The checkout's box for a code, with no JavaScript."""

import pytest

from shop.orders.models import Order
from tests.shop import factories

PAY = "Place order and pay"


@pytest.fixture
def page(buyer, shirt):
    factories.coupon("TEN", percent="10")
    buyer.add(shirt)
    return buyer.open("/checkout/")


def test_applying_and_removing_a_code_keeps_a_half_filled_form_and_blames_no_blank(guest, shirt):
    factories.coupon("TEN", percent="10")
    guest.add(shirt)
    typed = {"email": "kim@example.com", "line1": "9 Work Street"}
    refused = guest.press(guest.open("/checkout/"), "Apply", typed, code="nope")
    assert "NOPE" in refused.fault_at("code")
    applied = guest.press(refused, "Apply", code="ten")
    removed = guest.press(applied, "Remove TEN")
    for page, code, total in [(refused, "nope", 50), (applied, "", 45), (removed, "", 50)]:
        assert page.button("Apply")[0].values.items() >= (typed | {"code": code}).items()
        assert f"Estimated total ${total}.00" in page.text
        assert page.html.count('role="alert" tabindex') == bool(code)


def test_a_code_that_was_only_typed_is_applied_and_its_total_shown_before_paying(buyer, page):
    page = buyer.press(page, f"{PAY} $55.00", code="ten")
    assert not Order.objects.exists()
    buyer.press(page, f"{PAY} $50.00")
    assert Order.objects.get().total == 5000


def test_a_refused_code_stops_the_order_once(buyer, page):
    page = buyer.press(page, PAY, code="nope")
    assert page.fault_at("code")
    assert not Order.objects.exists()
    assert buyer.press(page, PAY).path == buyer.press(page, PAY).path
    assert Order.objects.get().total == 5500


def test_whoever_collects_is_told_why_we_ask_for_an_address_and_gives_only_one(buyer, shirt):
    counter = factories.shipping("0", "Collect", is_pickup=True, pickup_country="US")
    buyer.add(shirt)
    page = buyer.press(buyer.open("/checkout/"), "Update the total", shipping_method=counter.pk)
    assert "We need your address only for the receipt" in page.text
    assert "billing address is different" not in page.text
