import threading

from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from chat.models import Conversation, Rating
from shop.demo import store
from shop.orders.models import Order
from tests.chat import browser
from tests.journeys.steps import approve, open_chat, press, variant_of
from tests.scripted_model import call, say, together


def a_compass():
    """The words that ask for one, and the call that adds it."""
    variant = variant_of("Brass Pocket Compass").pk
    return f"Add variant {variant} to my cart", call("cart_add", variant=variant, quantity=1)


def bubbles(page):
    return page.locator(".clerk-log > .clerk-bubble")


def test_a_reconnect_in_mid_answer_loses_and_repeats_nothing(visit, model, server):
    dropped = threading.Event()

    def finish(seen):
        dropped.wait(30)
        return say("It is in your cart.")

    words, add = a_compass()
    model.script(together(say("One moment."), add), finish, say("Goodbye."))
    page = visit(store.SHOPPER)
    widget = open_chat(page)
    browser.say(page, words)
    expect(page.locator("[data-cart-count]")).to_have_text("1")
    with page.expect_websocket():
        server.drop_connections()
        dropped.set()

    expect(widget).to_contain_text("It is in your cart.")
    browser.say(page, "Bye")
    expect(bubbles(page)).to_have_text(
        [f"You: {words}", "One moment.", "It is in your cart.", "You: Bye", "Goodbye."]
    )
    expect(widget.locator(".clerk-card")).to_have_count(1)
    expect(page.locator("[data-cart-count]")).to_have_text("1")
    assert len(model.requests) == 3


def test_two_tabs_show_one_conversation_and_its_approval_counts_once(visit, model):
    words, add = a_compass()
    model.script(add, call("orders_create", payment="deposit"), say("Ordered."))
    first = visit(store.SHOPPER)
    one = open_chat(first)
    second = first.context.new_page()
    second.goto("/")
    other = open_chat(second)

    browser.say(first, words)
    expect(second.locator("[data-cart-count]")).to_have_text("1")
    expect(one.locator("[data-clerk-verdict=approve]")).to_be_visible()
    approve(other)
    for page in (first, second):
        expect(bubbles(page)).to_have_text([f"You: {words}", "Ordered."])
        expect(page.locator("[data-clerk-verdict]")).to_have_count(0)
    assert Order.objects.count() == 1

    press(one, "Helpful")
    expect(other.get_by_role("button", name="Helpful", pressed=True)).to_have_count(1)
    assert Rating.objects.get().helpful

    press(one, "Earlier conversations")
    press(one, f"Delete: {words}")
    press(one, "Delete for good")
    expect(other.get_by_role("log")).to_be_empty()
    assert not Conversation.objects.exclude(title="").exists()


def test_a_guest_who_signs_in_keeps_the_conversation_and_the_cart(visit, demo):
    page = visit()
    widget = open_chat(page)
    browser.say(page, "I need a compass")
    press(widget, "Add to cart")
    press(widget, "My balance")
    widget.get_by_role("link", name="Sign in").click()
    page.locator("[name=login]").fill(store.SHOPPER)
    page.locator("[name=password]").fill(demo[store.SHOPPER])
    page.keyboard.press("Enter")
    page.wait_for_url("/")

    expect(bubbles(page)).to_have_text(["You: I need a compass"])
    press(widget, "Check out")
    approve(widget)
    assert Order.objects.get().customer.email == store.SHOPPER


def test_nothing_of_a_chat_stays_for_the_next_person_on_that_browser(visit, demo):
    def sign_in(email):
        other.goto("/accounts/login/")
        other.locator("[name=login]").fill(email)
        other.locator("[name=password]").fill(demo[email])
        other.keyboard.press("Enter")
        other.wait_for_url(lambda url: "login" not in url)

    page = visit(store.SHOPPER)
    widget = open_chat(page)
    composer, log = widget.get_by_role("textbox", name="Message"), widget.get_by_role("log")
    browser.say(page, "pay with gift card 7KQ4-2MXA-9TDH-4WCE-6RNP")
    expect(widget.locator(".clerk-feedback")).to_be_visible()
    expect(log).to_contain_text("[hidden] 6RNP")
    expect(composer).to_have_value("")
    assert "7KQ4" not in page.evaluate("JSON.stringify(sessionStorage)")

    composer.fill("half a thought")
    other = page.context.new_page()
    other.goto("/account/")
    press(other, "Sign out")
    expect(log).to_be_empty()
    expect(composer).to_have_value("")

    sign_in(store.SHOPPER)
    other.goto("about:blank")
    page.reload()
    browser.say(page, "hi")
    expect(widget.locator(".clerk-feedback")).to_be_visible()
    Session.objects.all().delete()
    browser.say(page, "my private question")
    expect(log).to_contain_text("You have been signed out")
    sign_in(store.OWNER)
    expect(composer).to_have_value("")
    assert "private" not in page.evaluate("JSON.stringify(sessionStorage)")
