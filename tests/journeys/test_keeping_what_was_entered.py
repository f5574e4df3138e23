"""The cart, the checkout and the filters on a slow phone: nothing entered is lost or misread."""

import re

import pytest
from django.contrib.sessions.models import Session
from django.core import mail
from playwright.sync_api import expect

from shop.accounts.models import User
from shop.accounts.shopper import Shopper
from shop.carts import coupons
from shop.carts import services as carts
from shop.carts.models import Cart, CartLine
from shop.demo import store
from shop.jobs import services as jobs
from shop.orders.models import Order
from shop.payments.models import Payment
from shop.reviews.models import Question
from shop.sales import stock
from shop.sales.models import Variant
from tests.journeys.steps import approve, bought, open_chat, variant_of

SHIRT, COMPASS = "Blue Oxford Shirt", "Brass Pocket Compass"
DETAILS = {
    "Email": "guest@example.com",
    "Full name": "A Guest",
    "Street address": "1 Main Street",
    "City": "Portland",
    "ZIP code": "97201",
}
# The next request fails as on a bad line: before it reaches the shop, or after. A real failure
# would be a console error, which fails any journey.
FAIL_ONCE = """arrives => {
  const real = fetch;
  window.fetch = async (...request) => {
    window.fetch = real;
    if (arrives) await real(...request);
    throw new TypeError("Failed to fetch");
  };
}"""
DELAY_ONCE = """() => {
  const real = fetch;
  window.fetch = async (...request) => {
    window.fetch = real;
    const response = await real(...request);
    window.isHeld = true;
    await new Promise((resolve) => setTimeout(resolve, 900));
    return response;
  };
}"""


@pytest.fixture
def shopper(demo):
    """The demo's shopper, with a shirt and a compass in the cart."""
    shopper = Shopper(User.objects.get(email=store.SHOPPER))
    for name in (SHIRT, COMPASS):
        stock.count({variant_of(name).pk: 20})
        carts.add(shopper, variant_of(name).pk)
    return shopper


def main(page):
    return page.get_by_role("main")


def press(page, name, role="button"):
    main(page).get_by_role(role, name=name).first.tap()


def quantity(page, name):
    return page.get_by_label(f"Quantity of {name}")


def quantities():
    return list(CartLine.objects.values_list("quantity", flat=True))


def fault(page, words):
    return main(page).get_by_role("alert").filter(has_text=words).first


def guest_at_checkout(phone, **options):
    page = phone(path=variant_of(COMPASS).product.get_absolute_url(), **options)
    press(page, "Add to cart")
    press(page, "Check out")
    main(page).get_by_label("State").select_option("OR")
    for label, value in DETAILS.items():
        main(page).get_by_role("textbox", name=label).fill(value)
    return page


def expect_details(page, but=()):
    for label in DETAILS.keys() - set(but):
        expect(main(page).get_by_role("textbox", name=label)).to_have_value(DETAILS[label])


def sign_in(page, demo):
    main(page).get_by_label("Email").fill(store.SHOPPER)
    main(page).get_by_label("Password").fill(demo[store.SHOPPER])
    press(page, "Sign in")


@pytest.mark.parametrize("scripts", [True, False])
def test_check_out_takes_the_quantities_and_the_code_just_typed(phone, shopper, scripts):
    page = phone(store.SHOPPER, "/cart/", java_script_enabled=scripts)
    quantity(page, COMPASS).fill("2")
    page.get_by_label("Discount code or gift card").fill("welcome10")
    quantity(page, SHIRT).fill("6")
    press(page, "Check out")
    expect(page.locator("#summary")).to_contain_text("6 × $48.00")
    assert (quantities(), Cart.objects.get().coupon_codes) == ([6, 2], ["WELCOME10"])


def test_no_tap_or_key_is_lost_while_the_cart_updates(phone, shopper):
    page = phone(store.SHOPPER, "/cart/")
    for pause in (0, 100, 380, 450, 520):
        page.wait_for_timeout(pause)
        press(page, f"One more of {SHIRT}")
    press(page, f"One more of {COMPASS}")
    page.get_by_label("Discount code or gift card").press_sequentially("WELCOME10", delay=120)
    expect(page.locator("[data-cart-count]")).to_have_text("8")
    expect(page.get_by_label("Discount code or gift card")).to_have_value("WELCOME10")
    expect(page.get_by_label("Discount code or gift card")).to_be_focused()
    assert quantities() == [6, 2]

    quantity(page, SHIRT).fill("3")
    press(page, "Continue shopping", "link")
    page.wait_for_url("/products/")
    expect(page.locator("[data-cart-count]")).to_have_text("5")


def test_a_change_outlasts_a_failed_request_a_lost_answer_and_a_late_one(phone, shopper):
    page = phone(store.SHOPPER, "/cart/")
    count, warning = page.locator("[data-cart-count]"), page.get_by_text("can’t reach the shop")
    for arrives, total in [(False, "4"), (True, "6")]:
        page.evaluate(FAIL_ONCE, arrives)
        press(page, f"One more of {SHIRT}")
        expect(warning).to_be_in_viewport()
        press(page, f"One more of {SHIRT}")
        expect(count).to_have_text(total)
        expect(warning).to_have_count(0)
    page.evaluate(DELAY_ONCE)
    quantity(page, SHIRT).fill("9")
    page.wait_for_function("() => window.isHeld")
    quantity(page, SHIRT).fill("5")
    quantity(page, COMPASS).fill("7")
    expect(count).to_have_text("12")
    expect(main(page).get_by_role("alert")).to_have_count(0)
    assert quantities() == [5, 7]


def test_a_stale_cart_does_not_overwrite_a_newer_quantity(phone, shopper):
    page = phone(store.SHOPPER, "/cart/")
    carts.set_quantity(shopper, variant_of(SHIRT).pk, 5)
    press(page, f"One more of {COMPASS}")
    expect(quantity(page, SHIRT)).to_have_value("5")
    carts.set_quantity(shopper, variant_of(SHIRT).pk, 9)
    press(page, f"One more of {SHIRT}")
    expect(fault(page, "was changed to 9 elsewhere")).to_be_in_viewport()
    expect(quantity(page, SHIRT)).to_have_value("9")
    assert quantities() == [9, 2]

    widget = open_chat(page)
    widget.get_by_role("button", name="My cart").tap()
    more = widget.get_by_role("button", name=f"One more of {SHIRT}").first
    expect(more).to_be_visible()
    carts.set_quantity(shopper, variant_of(SHIRT).pk, 3)
    more.tap()
    expect(quantity(page, SHIRT)).to_have_value("4")
    widget.get_by_role("button", name=f"One fewer of {SHIRT}").first.tap()
    expect(widget).to_contain_text("was changed to 4 elsewhere")
    assert quantities() == [4, 2]


@pytest.mark.parametrize("scripts", [True, False])
def test_a_refused_add_or_checkout_has_its_reason_in_view(phone, shopper, scripts):
    compass = variant_of(COMPASS)
    page = phone(store.SHOPPER, compass.product.get_absolute_url(), java_script_enabled=scripts)
    main(page).get_by_label("Quantity").fill("50")
    press(page, "Add to cart")
    expect(fault(page, f"Only 20 of {COMPASS}")).to_be_in_viewport(ratio=1)

    page.goto("/checkout/")
    Variant.objects.filter(pk=compass.pk).update(regular_price=9900)
    press(page, "Place order")
    expect(fault(page, re.compile(rf"price of {COMPASS}.* to \$99.00"))).to_be_in_viewport(ratio=1)
    stock.count({compass.pk: 0})
    press(page, "Place order")
    expect(fault(page, f"{COMPASS} is sold out")).to_be_in_viewport(ratio=1)
    assert not Order.objects.exists()


def test_a_price_that_rises_during_the_checkout_is_announced_and_stays_so(phone, shopper):
    page = phone(store.SHOPPER, "/checkout/")
    Variant.objects.filter(pk=variant_of(SHIRT).pk).update(regular_price=6000)
    page.get_by_role("radio", name="Bank transfer").tap()
    notice = fault(page, re.compile(rf"price of {SHIRT}.* from \$48.00 to \$60.00"))
    expect(notice).to_be_in_viewport(ratio=1)
    page.get_by_role("radio", name="Express").tap()
    expect(page.locator(".totals")).to_contain_text("Express")
    expect(notice).to_be_visible()
    expect(fault(page, re.compile("Express|total"))).to_have_count(0)


def test_a_part_from_the_deposit_is_read_as_meant_and_never_blocks_once_hidden(phone, shopper):
    page = phone(store.SHOPPER, "/checkout/")
    page.get_by_role("radio", name="Bank transfer").tap()
    part = page.get_by_label("Pay a part from my deposit")
    part.fill("$10")
    expect(page.locator(".totals")).to_contain_text("From your deposit$10.00")
    part.fill("ten")
    expect(page.locator("#id_from_deposit_error")).to_be_in_viewport()
    page.get_by_role("radio", name="Deposit").tap()
    press(page, "Place order")
    page.wait_for_url("/orders/*/")
    assert Order.objects.get().status == "confirmed"


def test_the_filters_read_a_price_as_meant_and_say_what_they_cannot(phone):
    page = phone(path="/products/")
    shirt = main(page).locator(".tile", has_text=SHIRT)
    press(page, "Filters")
    page.evaluate(DELAY_ONCE)
    page.get_by_label("To", exact=True).fill("$300")
    page.wait_for_function("() => window.isHeld")
    page.get_by_label("To", exact=True).fill("$30")
    expect(shirt).to_have_count(0)
    page.get_by_label("To", exact=True).fill("cheap")
    expect(fault(page, "Enter a number")).to_be_in_viewport()
    expect(page.get_by_label("To", exact=True)).to_be_focused()


def test_the_checkout_is_kept_over_the_cart_back_reload_and_sign_in(phone, demo):
    page = guest_at_checkout(phone)
    page.wait_for_load_state()  # Unlike a person, a test can fill it all before the script comes.
    page.reload()
    expect_details(page)
    page.get_by_label("Phone").fill("555 0100")
    press(page, "Edit cart", "link")
    press(page, "Check out")
    expect_details(page)
    expect(page.get_by_label("Phone")).to_have_value("555 0100")
    page.get_by_role("radio", name="Express").tap()
    page.get_by_role("banner").get_by_role("link", name="Cart").tap()
    page.wait_for_url("/cart/")
    page.go_back()
    expect_details(page)

    press(page, "Have an account?", "link")
    page.wait_for_url(re.compile("/login/"))
    sign_in(page, demo)
    expect_details(page, but=["Email"])
    expect(page.get_by_role("radio", name="Express")).to_be_checked()
    press(page, "Place order")
    page.wait_for_url("/sandbox/*/")
    assert (Order.objects.get().line1, Cart.objects.get().draft) == ("1 Main Street", {})


def test_the_checkout_is_kept_without_javascript(phone):
    page = guest_at_checkout(phone, java_script_enabled=False)
    press(page, "Edit cart")
    press(page, "Check out")
    expect_details(page)


def test_a_live_update_gives_the_real_reason(phone, shopper):
    page = guest_at_checkout(phone)
    main(page).get_by_role("textbox", name="Email").fill("guest@example")
    expect(page.locator("#id_email_error")).to_have_text("Enter a valid email address.")
    expect(page.locator("#id_email_error")).to_be_in_viewport()
    expect(page.locator("#summary")).to_contain_text("Email: Enter a valid email address.")
    expect(page.get_by_role("radio", name="Express")).to_be_visible()

    carts.set_quantity(shopper, variant_of(SHIRT).pk, 4)
    coupons.apply(shopper, ["SAVE25"])
    page = phone(store.SHOPPER, "/checkout/")
    carts.set_quantity(shopper, variant_of(SHIRT).pk, 1)
    page.get_by_role("radio", name="Bank transfer").tap()
    expect(fault(page, "SAVE25")).to_be_in_viewport()
    expect(main(page)).not_to_contain_text("Enter your address")


@pytest.mark.parametrize("scripts", [True, False])
def test_a_question_sent_after_the_session_ended_waits_through_sign_in(phone, demo, scripts):
    path = variant_of(COMPASS).product.get_absolute_url()
    page = phone(store.SHOPPER, path, java_script_enabled=scripts)
    page.get_by_text("Ask a question").tap()
    page.get_by_label("Your question").fill("Does it point north?")
    if scripts:
        page.context.clear_cookies()
    else:
        Session.objects.all().delete()
    press(page, "Send the question")
    expect(main(page)).to_contain_text("We have kept what you entered")
    sign_in(page, demo)
    expect(page.get_by_label("Your question")).to_have_value("Does it point north?")
    expect(fault(page, "has not been sent yet")).to_be_in_viewport()
    assert not Question.objects.exists()
    press(page, "Send the question")
    expect(main(page)).to_contain_text("We will email you the answer")
    assert Question.objects.get().text == "Does it point north?"


def test_a_quantity_changed_after_the_session_ended_waits_through_sign_in(phone, demo, shopper):
    page = phone(store.SHOPPER, "/cart/")
    Session.objects.all().delete()
    quantity(page, SHIRT).fill("4")
    page.wait_for_url(re.compile("/login/"))
    sign_in(page, demo)
    expect(quantity(page, SHIRT)).to_have_value("4")
    assert quantities() == [1, 1]
    press(page, "Check out")
    page.wait_for_url("/checkout/")
    assert quantities() == [4, 1]


def test_a_form_keeps_its_words_when_another_on_the_page_is_sent(phone):
    page = phone(store.SHOPPER, variant_of(COMPASS).product.get_absolute_url())
    page.get_by_text("Ask a question").tap()
    page.get_by_label("Your question").fill("Is it brass?")
    press(page, "Add to favourites")
    expect(page.get_by_role("button", name="Remove from favourites")).to_be_visible()
    expect(page.get_by_label("Your question")).to_have_value("Is it brass?")


def test_a_second_tap_does_not_lose_the_only_answer_that_shows_a_token(phone):
    page = phone(store.SHOPPER, "/account/tokens/")
    page.get_by_label("What is it for?").fill("Script")
    page.get_by_role("button", name="Make a token").evaluate(
        "button => { button.click(); setTimeout(() => button.click(), 100); }"
    )
    expect(page.locator("#secret")).to_have_value(re.compile("^shop_"))
    assert User.objects.get(email=store.SHOPPER).tokens.count() == 1


def test_find_my_order_reads_the_number_as_it_was_copied_on_the_page_and_in_the_chat(phone):
    order = bought(store.SHOPPER, COMPASS)
    page = phone(path="/orders/find/")

    def links():
        jobs.sweep()
        return [each.to for each in mail.outbox if "Here is the link" in each.body]

    main(page).get_by_label("Email").fill(store.SHOPPER)
    page.get_by_label("Order number").fill("INV-1")
    press(page, "Email me the link")
    expect(fault(page, "Give the order’s number")).to_be_in_viewport()
    page.get_by_label("Order number").fill(f"#{order.pk}")
    press(page, "Email me the link")
    expect(main(page)).to_contain_text("its link is on its way")
    assert links() == [[store.SHOPPER]]

    widget = open_chat(page)
    widget.get_by_role("button", name="My orders").tap()
    widget.get_by_role("button", name="Find a guest order").tap()
    widget.locator("[name=number]").fill(f"Order # {order.pk}")
    widget.locator("form[data-tool] [name=email]").fill(store.SHOPPER)
    widget.get_by_role("button", name="Continue").tap()
    approve(widget)
    assert links() == [[store.SHOPPER]] * 2


def test_the_chat_reads_an_amount_with_its_currency_sign(phone):
    widget = open_chat(phone(store.SHOPPER))
    widget.get_by_role("button", name="My balance").tap()
    widget.locator("details").last.evaluate("details => details.open = true")
    widget.locator("[name=amount]").fill("$30")
    widget.locator("form:has([name=amount]) button").tap()
    expect(widget.locator("[data-approval]")).to_contain_text("30")
    approve(widget)
    assert Payment.objects.get().amount == 3000
