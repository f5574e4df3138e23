"""An app's fields on the checkout's page, with the gift wrap example as the app."""

import pytest
from django import forms

from shop.accounts.shopper import Shopper
from shop.carts import services as carts
from shop.orders.models import Order
from shop.storefront.forms.checkout import CheckoutSection
from tests.shop import factories as make
from tests.shop.storefront.test_checkout import GUEST, PAY, checkout

WRAP = {"gift_wrap-wanted": "on"}
UPDATE = "Update the total"


class DayForm(CheckoutSection):
    prefix = "day"
    wanted = forms.DateField(label="Day of delivery")


class FloorForm(CheckoutSection):
    prefix = "floor"
    number = forms.IntegerField()


@pytest.fixture(autouse=True)
def gift_wrap(settings):
    settings.GIFT_WRAP_PRICE = "4.00"
    settings.SHOP_FEES = ["examples.gift_wrap.gift_wrap.fees.gift_wrap"]
    settings.SHOP_CHECKOUT_FORMS = ["examples.gift_wrap.gift_wrap.forms.GiftWrapForm"]


def test_a_section_that_is_left_alone_keeps_nothing(buyer, shirt):
    buyer.press(checkout(buyer, shirt), f"{PAY} $55.00")
    assert Order.objects.get().metadata == {}


def test_a_fee_that_is_chosen_with_the_press_is_shown_before_it_is_paid(buyer, shirt):
    page = buyer.press(checkout(buyer, shirt), f"{PAY} $55.00", WRAP)
    assert "The details have changed" in page.text and not Order.objects.exists()
    buyer.press(page, f"{PAY} $59.00", {"gift_wrap-message": "Hello"})
    assert Order.objects.get().metadata == {"gift_wrap": {"wanted": True, "message": "Hello"}}


def test_a_guest_chooses_before_giving_an_address_and_takes_it_back(guest, shirt):
    page = guest.press(checkout(guest, shirt), "Review order", WRAP)
    assert "Gift wrap $4.00" in page.text and "has been added" not in page.text
    page = guest.press(page, "Review order", GUEST | {"payment": "bank_transfer"})
    del page.button(f"{PAY} $59.00")[0].values["gift_wrap-wanted"]
    guest.press(guest.press(page, UPDATE), f"{PAY} $55.00")
    assert (Order.objects.get().metadata, Order.objects.get().fees) == ({}, [])


def test_an_open_page_does_not_undo_what_was_chosen_elsewhere(buyer, shirt):
    page, chosen = checkout(buyer, shirt), {"wanted": True, "message": "From the chat"}
    carts.set_metadata(Shopper(buyer.user), "gift_wrap", chosen)
    page = buyer.press(page, f"{PAY} $55.00")
    assert "Gift wrap has been added to your cart" in page.text
    buyer.press(page, f"{PAY} $59.00")
    assert Order.objects.get().metadata == {"gift_wrap": chosen}


def test_a_fault_in_a_section_stops_the_order_and_keeps_what_was_typed(buyer, shirt):
    page = buyer.press(checkout(buyer, shirt), PAY, {"gift_wrap-message": "x" * 201})
    assert "at most 200" in page.fault_at("gift_wrap-message")
    assert page.button("Review order")[0].values["gift_wrap-message"] == "x" * 201
    assert not Order.objects.exists()


def test_a_section_that_does_not_fit_the_metadata_says_so(buyer, shirt):
    carts.set_metadata(Shopper(buyer.user), "other", "x" * 15_900)
    page = buyer.press(checkout(buyer, shirt), PAY, {"gift_wrap-message": "x" * 200})
    assert "too long to keep" in page.text and not Order.objects.exists()


def test_a_required_field_is_asked_for(buyer, shirt, settings):
    settings.SHOP_CHECKOUT_FORMS = [f"{__name__}.DayForm"]
    page = buyer.press(checkout(buyer, shirt), PAY)
    assert "Day of delivery: This field is required" in page.text
    buyer.press(buyer.press(page, "Review order", {"day-wanted": "2031-05-04"}), PAY)
    assert Order.objects.get().metadata == {"day": {"wanted": "2031-05-04"}}


def test_pressing_twice_shows_the_order_and_leaves_nothing_on_the_next_cart(buyer, shirt):
    page, typed = checkout(buyer, shirt), {"gift_wrap-message": "Hello"}
    assert buyer.press(page, PAY, typed).path == buyer.press(page, PAY, typed).path
    assert (Order.objects.count(), carts.metadata(Shopper(buyer.user))) == (1, {})


def test_pressing_twice_after_a_change_of_mind_shows_the_order(buyer, shirt):
    page = buyer.press(checkout(buyer, shirt), UPDATE, WRAP | {"gift_wrap-message": "Hi"})
    typed = {"gift_wrap-message": "Hello"}
    assert buyer.press(page, PAY, typed).path == buyer.press(page, PAY, typed).path


def test_the_api_refuses_an_order_until_a_required_section_is_filled_in(api, shirt, settings):
    settings.SHOP_CHECKOUT_FORMS = [f"{__name__}.DayForm"]
    shopper, body = Shopper(make.customer()), {"payment": "deposit"}
    client = api(shopper.user)
    carts.add(shopper, shirt.pk)
    assert client.post("/api/v1/orders/quote/", {}).status_code == 200
    for kept in (None, {"wanted": "soon"}):
        carts.set_metadata(shopper, "day", kept)
        for path in ("/api/v1/orders/quote/", "/api/v1/orders/"):
            (fault,) = client.post(path, body).json()["errors"]
            assert fault["code"] == "checkout_incomplete"
            assert fault["detail"].startswith("Day of delivery: ")
            assert fault["detail"].endswith("/checkout/")
    assert not Order.objects.exists()
    carts.set_metadata(shopper, "day", {"wanted": "2031-05-04"})
    assert client.post("/api/v1/orders/", body).status_code == 201


def test_zero_is_an_answer(buyer, shirt, settings):
    settings.SHOP_CHECKOUT_FORMS = [f"{__name__}.FloorForm"]
    buyer.press(checkout(buyer, shirt), PAY, {"floor-number": "0"})
    assert Order.objects.get().metadata == {"floor": {"number": 0}}
