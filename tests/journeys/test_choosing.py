"""On a phone: comparing products, and waiting for a size that is sold out."""

from playwright.sync_api import expect

from shop.sales import stock
from shop.sales.models import StockAlert
from tests.journeys.steps import PHONE, press, variant_of


def test_a_guest_compares_four_products_and_waits_for_a_size(visit):
    shirt = variant_of("Blue Oxford Shirt").product
    gone = shirt.variants.last()
    stock.count({gone.pk: 0})
    page = visit(None, shirt.get_absolute_url(), viewport=PHONE, is_mobile=True)
    page.get_by_role("link", name="Compare", exact=True).click()
    for columns in (2, 3, 4):
        page.locator("#more .item a").first.click()
        expect(page.locator(".comparison thead th")).to_have_count(columns)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]

    page.get_by_role("link", name=shirt.name, exact=True).click()
    expect(page.get_by_label("Email", exact=True)).to_be_hidden()
    page.get_by_role("radio", name=gone.label, exact=True).check()
    page.get_by_label("Email", exact=True).fill("pat@example.com")
    press(page, "Email me")
    expect(page.get_by_text("We will email you when it is back.")).to_be_visible()
    assert StockAlert.objects.get().variant == gone
