import re

import pytest
from playwright.sync_api import expect

from chat import conversations
from chat.core import broadcast
from chat.models import Conversation
from tests.chat.browser import open_page, say
from tests.chat.wire import eventually
from tests.scripted_model import call, hang, together
from tests.scripted_model import say as reply


@pytest.fixture
def page(chromium, server, theatre, transactional_db):
    with open_page(chromium, server.url) as page:
        page.goto("/")
        yield page
    server.wait_until_idle()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def test_a_guest_signs_in_and_books_and_the_chat_follows_from_page_to_page(page, person, theatre):
    ann = person()
    page.evaluate("addEventListener('clerk:result', e => window.heard = e.detail, true)")
    press(page, "Ask Clerk")
    expect(page.get_by_text("No AI model is answering", exact=True)).to_be_visible()
    say(page, "hamlet")
    press(page, "Open")
    press(page, "Book")
    assert page.evaluate("heard.tool") == "shows_retrieve"

    page.get_by_role("link", name="Sign in").click()
    page.locator("[name=username]").fill(ann.email)
    page.locator("[name=password]").fill("secret")
    press(page, "Enter")
    page.wait_for_url("/")
    press(page, "Book for a party")
    press(page, "Add another")
    page.keyboard.type("Bob")
    press(page, "Continue")
    expect(page.get_by_role("button", name="Book and pay")).to_be_visible()

    page.get_by_role("link", name="About").click()
    page.wait_for_url("/about/")
    page.get_by_role("button", name="Book and pay").dblclick()
    expect(page.locator("[data-approval-state]")).to_have_text("Done")
    assert [booking["guests"] for booking in theatre.bookings] == [
        [{"name": "Ann"}, {"name": "Bob"}]
    ]

    page.context.clear_cookies()
    page.reload()
    expect(page.get_by_text("No AI model is answering", exact=True)).to_be_visible()
    expect(page.get_by_role("log")).to_be_empty()


def test_replies_are_safe_markdown_and_can_be_stopped_and_retried(page, model):
    words = "**Two** <img src=x> [shows](https://other.example) ![a](/a.png)"
    model.script(hang(reply("Let me see")), call("shows_list"), reply(words))
    press(page, "Ask Clerk")
    say(page, "<i>What</i> is on?")
    log = page.get_by_role("log")
    expect(log).to_contain_text("Let me see")
    press(page, "Stop")
    press(page, "Try again")
    expect(log.locator("strong")).to_have_text("Two")
    expect(log).to_contain_text("<img src=x> shows")
    expect(log).to_contain_text("<b>Cats</b>")
    expect(log.locator("img, a, i, b")).to_have_count(0)


def test_a_dropped_connection_comes_back_with_nothing_lost_or_repeated(page, model, server):
    model.script(reply("one two three four five", delay=0.2), reply("Again."))
    press(page, "Ask Clerk")
    say(page, "Count")
    expect(page.get_by_role("log")).to_contain_text("one")
    server.drop_connections()
    expect(page.locator(".clerk-prose:not([aria-hidden])")).to_have_count(1)
    say(page, "More")
    expect(page.locator(".clerk-log > .clerk-bubble")).to_have_text(
        ["You: Count", "one two three four five", "You: More", "Again."]
    )


def test_an_earlier_conversation_is_reopened_with_its_thumb(page, model):
    model.script(reply("One."), reply("Two."))
    log = page.get_by_role("log")
    press(page, "Ask Clerk")
    say(page, "First")
    press(page, "Not helpful")
    expect(log.get_by_role("button", name="Not helpful", pressed=True)).to_be_visible()
    press(page, "New conversation")
    say(page, "Second")
    expect(log.locator(".clerk-bubble")).to_have_text(["You: Second", "Two."])

    press(page, "Earlier conversations")
    expect(page.locator(".clerk-earlier b")).to_have_text(["Second", "First"])
    page.locator(".clerk-earlier b").last.click()
    expect(log.locator(".clerk-bubble")).to_have_text(["You: First", "One."])
    log.get_by_role("button", name="Not helpful", pressed=True).click()
    expect(log.get_by_role("button", pressed=True)).to_have_count(0)


def test_a_conversation_that_is_refused_for_a_moment_is_not_lost(page):
    press(page, "Ask Clerk")
    say(page, "hamlet")
    expect(page.locator(".clerk-feedback")).to_be_visible()
    cookies = page.context.cookies()
    page.context.clear_cookies()
    page.reload()
    expect(page.get_by_text("No AI model is answering", exact=True)).to_be_visible()
    expect(page.get_by_role("log")).to_be_empty()

    page.context.add_cookies(cookies)
    page.reload()
    expect(page.get_by_role("log")).to_contain_text("You: hamlet")


def test_it_works_by_keyboard_fills_a_phone_and_keeps_a_refused_message(page, limits):
    limits(GUEST_MESSAGES_PER_MINUTE=0)
    launcher, composer = page.locator(".clerk-launcher"), page.get_by_role("textbox")
    launcher.press("Enter")
    expect(composer).to_be_focused()
    composer.fill("にほん")
    composer.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    expect(composer).to_have_value("にほん")
    composer.press("Enter")
    expect(page.get_by_role("log")).to_contain_text("too many requests")
    expect(composer).to_have_value("にほん")
    page.keyboard.press("Escape")
    expect(launcher).to_be_focused()

    page.set_viewport_size({"width": 375, "height": 667})
    launcher.press("Enter")
    whole = {"x": 0, "y": 0, "width": 375, "height": 667}
    eventually(lambda: page.get_by_role("dialog").bounding_box() == whole)
    assert page.locator("main").evaluate("main => main.inert")


def test_look_ups_fold_and_changes_of_one_kind_share_an_approval(page, model, theatre):
    log = page.get_by_role("log")
    cards = log.locator(".clerk-card:visible")
    survey = together(*(call("shows_retrieve", id=n) for n in (1, 2, 1)))
    model.script(call("echo_list"), call("shows_list"), survey, reply("Hamlet is cheaper."))
    press(page, "Ask Clerk")
    say(page, "Compare them")
    expect(log).to_contain_text("Hamlet is cheaper.")
    expect(log.locator(".clerk-lookups > summary").last).to_have_text("Looked up: Show details × 3")
    expect(cards).to_have_text([re.compile("Search shows")])

    gifts = together(*(call("donations_create", amount=n) for n in (1, 2, 3)))
    model.script(call("shows_list"), gifts, reply("Thank you."))
    say(page, "Give thrice")
    expect(log.get_by_role("checkbox")).to_have_count(3)
    page.reload()
    expect(log.get_by_role("checkbox")).to_have_count(3)
    expect(cards).to_have_count(2)
    log.get_by_role("checkbox", name="Amount2").uncheck()
    press(page, "Approve (2)")
    expect(log).to_contain_text("Thank you.")
    assert theatre.donations == [{"amount": 1}, {"amount": 3}]
    expect(log.locator("[data-approval] > .clerk-badge")).to_have_text(["Done", "Declined", "Done"])


def test_on_a_phone_an_outcome_stays_in_view_and_back_closes_the_chat(page, model):
    page.set_viewport_size({"width": 360, "height": 640})
    model.script(call("donations_create", amount=1), reply("Thank you.\n\n" * 40 + "The end."))
    press(page, "Ask Clerk")
    say(page, "Give")
    press(page, "Approve")
    expect(page.locator(".clerk-feedback")).to_be_attached()
    expect(page.locator(".clerk-card").last).to_be_in_viewport()

    page.go_back()
    expect(page.get_by_role("dialog")).to_be_hidden()
    press(page, "Ask Clerk")
    press(page, "Close the chat")
    # Closing it leaves no step of its own behind.
    eventually(lambda: not page.evaluate("history.state"))


def test_what_comes_to_a_conversation_that_is_not_open_is_marked_unread(page):
    press(page, "Ask Clerk")
    say(page, "hamlet")
    expect(page.locator(".clerk-feedback")).to_be_visible()
    held = Conversation.objects.get()
    conversations.row(held).update(handler=Conversation.Handler.STAFF)
    press(page, "New conversation")
    expect(page.get_by_text("No AI model is answering", exact=True)).to_be_visible()
    press(page, "Close the chat")
    page.reload()
    expect(page.locator(".clerk-status")).to_have_attribute("data-state", "guided")

    conversations.record(held, {"type": "staff", "text": "Here I am."})
    broadcast.notify_from_thread(held)
    expect(page.locator(".clerk-launcher .clerk-unread")).to_be_visible()
    page.locator(".clerk-launcher").click()
    press(page, "Earlier conversations")
    page.locator(".clerk-earlier").get_by_text("Unread").click()
    expect(page.get_by_role("log")).to_contain_text("Here I am.")
    eventually(lambda: not Conversation.objects.get(pk=held.pk).is_unread)
    expect(page.locator(".clerk-unread:visible")).to_have_count(0)
