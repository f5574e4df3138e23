"""Guided mode from first words to a paid order, on a real shop's catalogue and on a phone."""

import pytest
from playwright.sync_api import expect

from agentcore import load_embedding_model
from shop.jobs import services as jobs
from shop.orders.models import Order
from shop.sales import importing, services
from shop.sales.models import Picture, Product
from shop.sales.search import vectors
from tests.chat import browser
from tests.journeys.steps import PHONE, approve, open_chat, press

ADDRESS = {
    "Email": "guest@example.com",
    "Full name": "A Guest",
    "Street address": "1 Main Street",
    "City": "Portland",
    "State or region": "Oregon",
    "Postcode": "97205",
}


@pytest.fixture
def snow_shop(demo, shared):
    if not load_embedding_model():
        pytest.skip("The embedding model is not on this machine.")
    for pk in Product.objects.values_list("pk", flat=True):
        services.change_product(pk, {"status": Product.Status.DRAFT})
    with importing.check(shared / "data" / "stores" / "shopify-snowdevil.csv") as checked:
        checked.write()
    # They lie on Shopify's servers, which a test does not reach.
    Picture.objects.filter(product__status=Product.Status.ACTIVE).delete()
    while vectors.make_some():
        pass


def test_a_guest_goes_from_a_wish_to_a_paid_order_by_short_answers_and_taps(snow_shop, visit):
    page = visit(viewport=PHONE, is_mobile=True, has_touch=True)
    widget = open_chat(page)
    latest = widget.locator(".clerk-log > .clerk-entry .clerk-card").last
    browser.say(page, "something to keep my hands warm")
    latest.get_by_role("button", name="Choose").first.tap()
    expect(latest.get_by_role("combobox").first).to_be_visible()
    wanted = latest.locator("[name=variant] option:not([disabled])").last
    variant, size = int(wanted.get_attribute("value")), wanted.inner_text().split(" · ")[0]
    browser.say(page, f"add it to my cart in {size.replace(' / ', ', ')}")
    expect(latest).to_contain_text("Your cart")
    browser.say(page, "checkout")

    for label, value in ADDRESS.items():
        latest.get_by_label(label, exact=True).fill(value)
    page.reload()
    expect(latest.get_by_label("Street address")).to_have_value("1 Main Street")
    press(widget, "Continue")
    latest.get_by_role("radio", name="Express").check()
    press(widget, "Review order")
    approve(widget)
    expect(latest.get_by_text("Awaiting payment")).to_be_in_viewport()
    widget.get_by_role("link", name="Finish paying").tap()
    page.get_by_role("button", name="Pay").first.tap()
    page.wait_for_url("/orders/*/")
    jobs.sweep()

    expect(page.locator(".clerk-launcher .clerk-unread")).to_be_visible()
    open_chat(page)
    expect(latest.get_by_text("Paid", exact=True)).to_be_in_viewport()
    expect(widget).not_to_contain_text("Awaiting payment")
    order = Order.objects.get()
    line = order.lines.get()
    assert (order.status, order.customer, line.variant_id) == ("confirmed", None, variant)
    assert order.shipping_name.startswith("Express")
    assert line.product.categories.filter(name="Gloves").exists()
