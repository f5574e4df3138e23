from playwright.sync_api import expect

from shop.coupons.models import Coupon
from tests.journeys.steps import PHONE
from tests.journeys.test_accessibility import serious_faults
from tests.shop import factories


def test_an_owner_offers_two_for_one_and_a_shopper_is_led_to_it(visit):
    owner = visit(factories.owner().email, "/admin/coupons/coupon/add/")
    expect(owner.get_by_label("Customer buys")).to_be_hidden()
    owner.get_by_label("Automatic discount").check()
    owner.get_by_label("Buy X, get Y").check()
    expect(owner.locator("#id_code")).to_be_hidden()
    expect(owner.locator("#id_amount")).to_be_hidden()
    owner.get_by_label("Title").fill("Two for one")
    owner.get_by_label("Customer buys").fill("1")
    owner.get_by_label("Customer gets").fill("1")
    owner.locator("[name=_save]").first.click()
    expect(owner.get_by_text("Buy 1, get 1 free")).to_be_visible()
    assert Coupon.objects.get(is_automatic=True).name == "Two for one"

    guest = visit(path="/products/brass-pocket-compass/", viewport=PHONE)
    expect(guest.get_by_text("Two for one: Buy 1, get 1 free.")).to_be_visible()
    guest.get_by_role("button", name="Add to cart").first.click()
    expect(guest.get_by_text("and it’s free.")).to_be_visible()
    guest.goto("/cart/")
    assert serious_faults(guest, "main") == []
    guest.get_by_role("button", name="One more of").click()
    expect(guest.locator(".totals")).to_contain_text("Two for one")
