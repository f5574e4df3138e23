from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from shop.demo import store
from tests.chat import browser
from tests.journeys.steps import open_chat, press
from tests.scripted_model import fail, hang, say


def test_while_the_model_hangs_buttons_work_once_and_stop_is_there(phone, model):
    model.script(fail(401), hang(), say("Here I am."))
    page = phone()
    widget = open_chat(page)
    stop = widget.get_by_role("button", name="Stop")
    browser.say(page, "I need a compass")
    add = widget.get_by_role("button", name="Add to cart").first
    expect(add).to_be_visible()
    expect(widget.get_by_role("log")).not_to_contain_text("key")
    expect(stop).to_be_hidden()

    browser.say(page, "Thanks, that looks good")
    expect(stop).to_be_visible()
    add.evaluate("button => [1, 2, 3].forEach(() => button.click())")
    expect(page.locator("[data-cart-count]")).to_have_text("1")
    expect(widget.get_by_text("this is taking a while")).to_be_in_viewport()
    browser.say(page, "Hello?")
    expect(widget.locator(".clerk-queued")).to_have_text("Hello?")
    expect(widget.locator(".clerk-queued")).to_be_in_viewport()

    page.reload()
    expect(widget).to_contain_text("this is taking a while")
    press(widget, "My cart")
    expect(widget.locator(".clerk-card")).to_have_count(3)
    stop.tap()
    expect(widget).to_contain_text("Stopped.")
    expect(widget).not_to_contain_text("this is taking a while")
    expect(widget).to_contain_text("Here I am.")
    expect(stop).to_be_hidden()
    expect(page.locator("[data-cart-count]")).to_have_text("1")


def test_a_message_sent_after_the_session_ended_is_kept_through_sign_in(phone, model, demo):
    model.script(say("Hello."), say("It has shipped."))
    page = phone(store.SHOPPER)
    widget = open_chat(page)
    composer = widget.get_by_role("textbox", name="Message")
    browser.say(page, "Hi")
    expect(widget.locator(".clerk-feedback")).to_be_visible()
    Session.objects.all().delete()

    browser.say(page, "Where is my order?")
    expect(widget.get_by_role("log")).to_contain_text("You have been signed out")
    expect(composer).to_have_value("Where is my order?")
    widget.get_by_role("link", name="Sign in").tap()
    page.locator("[name=login]").fill(store.SHOPPER)
    page.locator("[name=password]").fill(demo[store.SHOPPER])
    page.keyboard.press("Enter")
    page.wait_for_url("/")

    open_chat(page)
    expect(composer).to_have_value("Where is my order?")
    press(widget, "Send")
    expect(page.locator(".clerk-log > .clerk-bubble")).to_have_text(
        ["You: Hi", "Hello.", "You: Where is my order?", "It has shipped."]
    )
    page.reload()
    expect(composer).to_be_visible()
    expect(composer).to_have_value("")
