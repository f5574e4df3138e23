import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import Permission
from django.core.cache import cache
from django.db import connection
from django.test import Client

from chat.models import Conversation, Entry
from tests.scripted_model import call, say


@pytest.fixture(autouse=True)
def _no_wait_for_a_receipt(limits):
    limits(SEEN_SECONDS=0)


def staff_client(person, name, *codenames):
    user = person(name, is_staff=True)
    user.user_permissions.set(Permission.objects.filter(codename__in=codenames))
    client = Client()
    client.force_login(user)
    return client


def hand_off(chat):
    return chat.approve(chat.call("handoff_create").one("approval"))


def test_staff_are_emailed_answer_in_the_chat_and_hand_it_back(connect, person, model, mailoutbox):
    desk = staff_client(person, "desk", "change_conversation")
    model.script(call("handoff_create", summary="Lost <i>coat</i>"), say("Glad it was found."))
    chat = connect(person())
    frames = chat.approve(chat.say("A person, please").one("approval"))
    page = f"/admin/chat/conversation/{chat.id}/change/"
    assert frames.one("state")["handler"] == "waiting"
    assert [mail.to for mail in mailoutbox] == [["desk@example.com"]]
    assert page in mailoutbox[0].body

    assert chat.say("It is <b>red</b>").types == ["said", "done"]
    assert len(model.requests) == 1
    assert "Waiting for staff" in desk.get("/admin/chat/conversation/").text
    transcript = desk.get(page).text
    assert "It is &lt;b&gt;red" in transcript
    assert "<i>coat" not in transcript

    desk.post(page, {"text": "We have it."})
    assert chat.until("staff")[-1]["text"] == "We have it."
    desk.post(page, {"hand_back": "1"})
    chat.until("notice")
    assert chat.say("Thanks").text == "Glad it was found."
    assert "We have it." in json.dumps(model.requests[-1].messages)


def test_the_conversation_that_asks_is_the_one_handed_over(connect, person, mailoutbox):
    person("boss", is_staff=True, is_superuser=True)
    ann = person()
    chat, other = connect(ann), connect(ann)
    approval = chat.call("handoff_create").one("approval")
    other.call("shows_list")
    chat.approve(approval)
    hand_off(chat)
    assert str(Conversation.objects.get(handler="waiting").pk) == chat.id
    assert len(mailoutbox) == 1


def test_nobody_can_hand_over_anothers_conversation(connect, person, client):
    chat = connect(person())
    request = {"headers": {"X-Clerk-Conversation": chat.id}, "content_type": "application/json"}
    assert client.post("/chat/handoff/", **request).status_code == 404
    client.force_login(person("bob"))
    assert client.post("/chat/handoff/", **request).status_code == 404
    assert Client(enforce_csrf_checks=True).post("/chat/handoff/").status_code == 403


def test_a_guest_can_go_back_to_the_clerk_and_cannot_flood_staff(connect, limits):
    limits(HANDOFFS_PER_HOUR=1)
    chat = connect()
    hand_off(chat)
    assert chat.ask("take_back").one("state")["handler"] == "clerk"
    assert hand_off(chat).one("tool_result")["status"] == 429


@pytest.mark.parametrize(
    ("codenames", "read", "write"), [((), 403, 403), (("view_conversation",), 200, 403)]
)
def test_reading_and_answering_need_their_permissions(connect, person, codenames, read, write):
    chat = connect()
    hand_off(chat)
    desk, page = (
        staff_client(person, "desk", *codenames),
        f"/admin/chat/conversation/{chat.id}/change/",
    )
    assert desk.get(page).status_code == read
    assert desk.post(page, {"text": "Hi"}).status_code == write


def test_a_colleagues_staff_chat_is_not_shown(connect, person):
    chat = connect(person("boss", is_staff=True), staff=1)
    chat.call("staff_shows_create")
    desk = staff_client(person, "desk", "view_conversation")
    assert desk.get(f"/admin/chat/conversation/{chat.id}/change/").status_code == 404


def page_of(chat):
    return f"/admin/chat/conversation/{chat.id}/change/"


def test_a_reply_is_emailed_unless_it_is_seen(connect, person, mailoutbox, limits):
    chat = connect(person())
    hand_off(chat)
    desk = staff_client(person, "desk", "change_conversation")
    assert "was emailed" in desk.post(page_of(chat), {"text": "One"}, follow=True).text
    assert [(mail.to, mail.body[:3]) for mail in mailoutbox] == [(["ann@example.com"], "One")]
    chat.until("staff")

    def reply():
        try:
            return desk.post(page_of(chat), {"text": "Two"}, follow=True).text
        finally:
            connection.close()

    limits(SEEN_SECONDS=30)
    with ThreadPoolExecutor() as thread:
        answer = thread.submit(reply)
        chat.send("seen", seq=chat.until("staff")[-1]["seq"])
        assert "have seen your reply" in answer.result()
    assert len(mailoutbox) == 1


def test_a_guests_address_gets_staffs_words_and_none_of_the_guests(connect, person, mailoutbox):
    chat = connect()
    chat.say("Cheap pills")
    hand_off(chat)
    desk = staff_client(person, "desk", "change_conversation")
    for wrong in ("me", "a@example.com\nBcc: b@example.com", "a@example.com, b@example.com"):
        assert chat.ask("contact", email=wrong).types == ["error", "done"]
    assert chat.ask("contact", email=" a@example.com ").one("state")["email"] == "a@example.com"
    desk.post(page_of(chat), {"text": "Hello"})
    [mail] = mailoutbox
    assert mail.to == ["a@example.com"]
    assert "pills" not in mail.subject + mail.body

    chat.ask("contact", email="")
    assert "no email went out" in desk.post(page_of(chat), {"text": "Hi"}, follow=True).text
    assert len(mailoutbox) == 1


def test_a_guests_address_gets_a_limited_number_of_replies(connect, person, mailoutbox):
    chat = connect()
    hand_off(chat)
    desk = staff_client(person, "desk", "change_conversation")
    for number in range(11):
        chat.ask("contact", email=f"many+{number}@example.com")
        answer = desk.post(page_of(chat), {"text": "Hello"}, follow=True).text
    assert len(mailoutbox) == 10
    assert "no email went out" in answer


@pytest.mark.parametrize(("address", "passed"), [("Ann@example.com", 1), ("bob@example.com", 0)])
def test_a_chat_with_anothers_address_stays_behind_at_sign_in(connect, person, address, passed):
    browser, ann = Client(), person()
    browser.get("/chat/session/")
    chat = connect(browser)
    hand_off(chat)
    chat.ask("contact", email=address)
    browser.post("/login/", {"username": ann.email, "password": "secret"})
    assert ann.conversations.count() == passed


def test_staff_who_have_left_are_called_back_once(connect, person, mailoutbox):
    desk, chat = staff_client(person, "desk", "change_conversation"), connect()
    hand_off(chat)
    for has_left, emails in [(False, 1), (True, 2)]:
        desk.post(page_of(chat), {"text": "Yes?"})
        if has_left:
            cache.clear()
        chat.say("Are you there?")
        chat.say("Hello?")
        assert len(mailoutbox) == emails


def test_only_staff_who_may_answer_count_as_there(connect, person):
    for name, there in [("view", False), ("change", True)]:
        staff_client(person, name, f"{name}_conversation").get("/admin/chat/conversation/inbox/")
        assert hand_off(connect()).one("tool_result")["data"]["staff_online"] is there


def test_the_inbox_has_the_longest_wait_first_and_sends_each_entry_once(connect, person):
    desk = staff_client(person, "desk", "change_conversation")
    answered, early, late, unasked = chats = [connect() for _each in range(4)]
    for chat in chats[:3]:
        hand_off(chat)
    desk.post(page_of(answered), {"text": "Hello"})
    news = desk.get(page_of(late), {"after": 0}).json()
    places = [news["queue"].find(chat.id) for chat in (unasked, early, late, answered)]
    assert places == sorted(set(places))
    assert (places[0], news["unanswered"]) == (-1, 2)

    late.say("New words")
    news = desk.get(page_of(late), {"after": news["after"]}).json()
    assert news["entries"].count("<p") == news["entries"].count("New words") == 1
    assert not desk.get(page_of(late), {"after": news["after"]}).json()["entries"].strip()


def test_a_reply_to_a_chat_that_was_taken_back_is_refused_and_kept_in_the_form(connect, person):
    desk, chat = staff_client(person, "desk", "change_conversation"), connect()
    hand_off(chat)
    chat.ask("take_back")
    assert "Too late</textarea>" in desk.post(page_of(chat), {"text": "Too late"}).text
    assert desk.post(f"{page_of(chat)}?after=0", {"text": "Too late"}).json()["refused"]
    assert "staff" not in [entry.frame["type"] for entry in Entry.objects.all()]
