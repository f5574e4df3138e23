"""Buying on the demo shop's pages, in Chromium."""

from playwright.sync_api import expect

from shop.accounts.models import User
from shop.demo import store
from shop.deposits import services as deposits
from shop.orders.models import Order
from tests.chat.browser import say
from tests.journeys.steps import PHONE


def press(page, name, role="button"):
    page.get_by_role("main").get_by_role(role, name=name).first.click()


def test_a_guest_with_no_javascript_finds_a_shirt_and_pays_by_card(visit):
    page = visit(java_script_enabled=False, viewport=PHONE)
    page.goto("/")
    page.get_by_role("button", name="Search").click()
    page.get_by_label("Search the shop").fill("blue shirts")
    page.keyboard.press("Enter")
    press(page, "Blue Oxford Shirt", "link")
    page.get_by_role("radio", name="M", exact=True).check()
    press(page, "Add to cart")
    page.get_by_label("Discount code or gift card").fill("welcome10")
    press(page, "Apply")
    press(page, "Check out")
    for label, value in {
        "Email": "guest@example.com",
        "Full name": "A Guest",
        "Street address": "1 Main Street",
        "City": "Oakland",
        "ZIP code": "94607",
    }.items():
        page.get_by_role("textbox", name=label).fill(value)
    page.get_by_label("State").select_option(label="California")
    press(page, "Review order")
    # 48.00 less 10%, 5.00 for shipping, and 7.25% tax on each.
    press(page, "Place order and pay $51.69")
    page.get_by_role("button", name="Pay").first.click()

    page.wait_for_url("/orders/*/")
    press(page, "Invoice INV-", "link")
    expect(page.get_by_role("article")).to_contain_text("Blue Oxford Shirt (M)")
    order = Order.objects.get()
    assert (order.status, order.total, order.customer) == ("confirmed", 5169, None)


def test_a_customer_buys_with_totals_that_follow_each_choice_and_then_cancels(visit, demo):
    page = visit()
    main = page.get_by_role("main")
    page.goto("/categories/clothing/")
    page.get_by_role("link", name="Sign in").click()
    page.get_by_label("Email").fill(store.SHOPPER)
    page.get_by_label("Password").fill(demo[store.SHOPPER])
    press(page, "Sign in")

    page.get_by_role("checkbox", name="Yellow").check()
    expect(main.get_by_role("link", name="Blue Oxford Shirt")).to_have_count(0)
    press(page, "Harbour Rain Jacket", "link")
    page.get_by_role("radio", name="S", exact=True).check()
    expect(main.get_by_text("Only 1 left", exact=True)).to_be_visible()
    page.get_by_role("radio", name="Navy").check()
    expect(main.get_by_alt_text("in navy")).to_be_in_viewport(ratio=0.5)
    press(page, "Add to cart")
    press(page, "View cart", "link")

    page.wait_for_url("/cart/")
    press(page, "One more")
    expect(page.locator("[data-cart-count]")).to_have_text("2")
    press(page, "Check out")
    page.get_by_role("radio", name="Express").check()
    main.get_by_role("button", name="Place order and pay $251.00").dblclick()
    expect(main).to_contain_text("The order is confirmed.")
    shopper = User.objects.get(email=store.SHOPPER)
    assert (Order.objects.count(), deposits.balance(shopper)) == (1, 74900)

    press(page, "Cancel the order", "link")
    press(page, "Review")
    press(page, "Cancel the order")
    expect(main).to_contain_text("Credit note")
    assert deposits.balance(shopper) == 100000


def test_a_choice_counts_however_late_the_script_arrives(visit):
    page = visit()
    page.route("**/shop.js", lambda route: (page.wait_for_timeout(1000), route.continue_()))
    page.goto("/categories/clothing/", wait_until="commit")
    page.get_by_role("checkbox", name="Yellow").check()
    expect(page.get_by_role("main").get_by_role("link", name="Blue Oxford Shirt")).to_have_count(0)


def test_the_page_follows_what_is_done_in_the_chat(visit):
    page = visit()
    widget, count = page.locator(".clerk-panel"), page.locator("[data-cart-count]")
    page.goto("/")
    press(page, "Ask the clerk")
    say(page, "I need a compass")
    widget.get_by_role("button", name="Add to cart").first.click()
    expect(count).to_have_text("1")
    page.goto("/cart/")
    widget.get_by_role("button", name="One more").click()
    expect(page.get_by_role("main").get_by_role("spinbutton")).to_have_value("2")
    expect(count).to_have_text("2")
