"""Swaps, invoices, refunds and exchanges as customers and staff read them on a phone."""

from playwright.sync_api import expect

from shop.accounts.models import User
from shop.demo import store
from shop.pricing.models import ShippingZone, TaxRate
from tests.journeys.steps import bought, press
from tests.shop import factories
from tests.shop.refunds.test_exchanges import returned_and_exchanged
from tests.shop.trade import refunds_of

SHIRT, COMPASS = "Blue Oxford Shirt", "Brass Pocket Compass"


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_new_name_gets_a_corrected_invoice_with_prices_and_the_way_of_payment(phone):
    order = bought(store.SHOPPER, SHIRT, COMPASS)
    first, buyer = order.documents.get(), order.name
    page = phone(store.SHOPPER, f"/orders/{order.pk}/address/")
    page.get_by_label("Full name").fill("Kim Other")
    press(page, "Review")
    expect(page.locator(".steps")).to_contain_text("A corrected invoice replaces the earlier one.")
    press(page, "Confirm the change")

    page.get_by_role("link", name="Credit note").click()
    paper = page.locator(".document")
    expect(paper).to_contain_text(f"Refers to: Invoice {first.number}")
    expect(paper).to_contain_text(buyer)
    page.goto(order.documents.last().get_absolute_url())
    for words in ("Kim Other", f"Replaces: Invoice {first.number}", "Payment method: Deposit"):
        expect(paper).to_contain_text(words)


def test_an_exchanged_order_keeps_its_sums_and_its_invoice_shows_the_discount(phone):
    TaxRate.objects.all().delete(), ShippingZone.objects.all().delete()
    user = factories.customer()
    order = returned_and_exchanged(user)

    page = phone(user.email, order.get_absolute_url())
    admin = phone(store.OWNER, f"/admin/orders/order/{order.pk}/change/")
    for sums in (page.locator(".totals").first, admin.locator(".bo-totals").first):
        for figure in ("$190.91", "$51.48", "$25.00"):
            expect(sums).to_contain_text(figure)
    old, _hat, new = page.locator(".item").all()
    expect(old).to_contain_text("Returned or refunded: 1")
    expect(old).to_contain_text("Exchanged: 1")
    expect(new).to_contain_text("Replacement for")
    expect(new).to_contain_text("No charge")
    expect(admin.get_by_text("Replacement for Shirt")).to_be_visible()

    page.get_by_role("link", name=order.documents.first().number).click()
    for words in ("Unit price $54.30", "Discount $20.22", "Payment method: Deposit"):
        expect(page.get_by_text(words)).to_be_visible()
    assert fits(page)


def test_staff_tie_an_amount_to_an_item_and_its_return_gives_back_the_rest(phone):
    TaxRate.objects.all().delete()
    vase, bowl = factories.variant("50.00", name="Vase"), factories.variant(name="Bowl")
    user = User.objects.get(email=store.SHOPPER)
    order = factories.deliver(factories.order(user, {vase: 1, bowl: 1}))

    admin = phone(store.OWNER, f"/admin/orders/order/{order.pk}/do/refund/")
    admin.get_by_label("A further amount").fill("10")
    admin.get_by_label("That amount is for").select_option(label="Vase")
    press(admin, "Refund")
    admin.wait_for_url("**/change/")
    assert refunds_of(order) == [("10.00", "Deposit")]

    page = phone(store.SHOPPER, f"/orders/{order.pk}/return/")
    page.get_by_label("Quantity").first.fill("1")
    press(page, "Review")
    expect(page.locator(".steps")).to_contain_text("Already refunded for Vase: $10.00.")
    expect(page.locator(".steps")).to_contain_text("we refund $40.00")
