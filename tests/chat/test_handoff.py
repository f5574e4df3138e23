import json

import pytest
from django.contrib.auth.models import Permission
from django.test import Client

from chat.models import Conversation
from tests.scripted_model import call, say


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
