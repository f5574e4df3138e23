import json
import re

from playwright.sync_api import expect

from shop.demo import store
from tests.chat import browser
from tests.journeys.steps import approve, bought, open_chat, press
from tests.scripted_model import call, say

INBOX = "/admin/chat/conversation/inbox/"


def answer(desk, text):
    desk.get_by_label("Your reply").fill(text)
    press(desk, "Send reply")


def test_staff_answer_live_beside_the_orders_and_hand_the_chat_back(visit, model, mailoutbox):
    order = bought(store.SHOPPER, "Brass Pocket Compass")
    model.script(call("handoff_create", summary="It points south"), say("Anything else?"))
    desk, page = visit(store.OWNER, INBOX), visit(store.SHOPPER)
    expect(desk.get_by_text("Nobody is waiting.")).to_be_visible()
    widget = open_chat(page)
    browser.say(page, "Get me a person")
    approve(widget)
    expect(widget).to_contain_text("Our staff are here")

    expect(desk).to_have_title(re.compile(r"^\(1\) "))
    desk.get_by_role("link", name="It points south").click()
    transcript = desk.get_by_role("log", name="Transcript")
    expect(transcript).to_contain_text("Get me a person")
    expect(desk.get_by_role("link", name=f"Order {order.pk}", exact=True)).to_be_visible()
    answer(desk, "Try turning round.")
    expect(widget.locator(".clerk-bubble--staff")).to_have_text("StaffTry turning round.")
    expect(desk.get_by_text("They have seen your reply.")).to_be_visible()
    browser.say(page, "That worked")
    expect(transcript).to_contain_text("That worked")
    assert len(model.requests) == 1

    press(desk, "Hand back to the clerk")
    expect(widget).to_contain_text("You are back with the assistant.")
    browser.say(page, "Thanks")
    expect(widget).to_contain_text("Anything else?")
    assert "Try turning round." in json.dumps(model.requests[-1].messages)
    assert [mail.to for mail in mailoutbox] == [[store.OWNER]]


def test_with_nobody_there_a_guest_leaves_an_address_and_gets_the_reply(
    visit, mailoutbox, settings
):
    settings.CLERK = {**settings.CLERK, "LIMITS": {"SEEN_SECONDS": 0.2}}
    page = visit()
    widget = open_chat(page)
    for words in ("zzqqxx", "xxqqzz"):
        browser.say(page, words)
    press(widget.locator(".clerk-notice"), "Talk to a person")
    approve(widget)
    expect(widget).to_contain_text("None of our staff is in the chat")
    widget.get_by_label("Leave your email").fill("guest@example.com")
    press(widget, "Save")
    expect(widget).to_contain_text("our reply goes to guest@example.com")
    press(widget, "Close the chat")

    [request] = mailoutbox
    desk = visit(store.OWNER, re.search(r"http\S+", request.body)[0])
    answer(desk, "We sell compasses.")
    expect(desk.get_by_text("your reply was emailed")).to_be_visible()
    _request, reply = mailoutbox
    assert (reply.to, reply.body.splitlines()[0]) == (["guest@example.com"], "We sell compasses.")

    page.goto("/cart/")
    expect(page.get_by_role("img", name="A new reply from our staff")).to_be_visible()
    link = re.search(r"http\S+", reply.body)[0]
    page.goto(link)
    expect(widget.get_by_text("We sell compasses.")).to_be_visible()
    stranger = visit(path=link).locator(".clerk-panel")
    expect(stranger).to_contain_text("opens only for its own account")
    expect(stranger).not_to_contain_text("We sell compasses.")
