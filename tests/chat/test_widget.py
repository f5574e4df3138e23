import pytest
from playwright.sync_api import expect

from tests.chat.browser import open_page, say
from tests.chat.wire import eventually
from tests.scripted_model import call, hang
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
