import re

import pytest
from django.core.cache import cache

from chat.core import persona, personal_data
from chat.models import Alert, Clerk
from tests.scripted_model import call, fail, hang, say, together


def test_a_turn_streams_calls_cards_and_text(connect, model):
    model.script(
        call("shows_list", q="hamlet"),
        lambda seen: call("shows_retrieve", id=seen.result[0]["id"]),
        say("It costs 30."),
    )
    frames = connect().say("How much is Hamlet?", page="/about/ (About)")
    assert frames.types[:5] == ["said", "tool_call", "tool_result", "tool_call", "tool_result"]
    assert frames.text == frames.one("reply")["text"] == "It costs 30."
    assert frames.all("tool_result")[1]["data"]["price"] == "30.00"
    assert "/about/" in model.requests[0].user
    assert re.search(r"\d{4}-\d\d-\d\d \d\d:\d\d UTC\+0000", model.requests[0].user)
    assert "/about/" not in model.requests[0].instructions


def test_each_user_is_offered_what_the_views_permit(connect, person, model):
    model.always = say("Hello")
    boss = person("boss", is_staff=True)
    for who, query in [(None, {}), (person(), {}), (boss, {}), (boss, {"staff": 1})]:
        connect(who, **query).say("Hi")
    guest, customer, boss_outside, boss_inside = (set(seen.tools) for seen in model.requests)
    assert customer - guest == {"bookings_list", "bookings_create", "bookings_quote_create"}
    assert boss_outside == customer
    assert boss_inside == {
        "staff_shows_create",
        "staff_shows_retrieve",
        "staff_shows_partial_update",
    }


def test_staff_tools_cannot_be_called_from_a_customers_conversation(connect, person, model):
    model.script(call("staff_shows_create", name="X", price="1"), say("I cannot."))
    chat = connect(person(is_staff=True))
    assert "approval" not in chat.say("Add a show").types
    assert chat.call("staff_shows_create", name="X", price="1").types == ["error", "done"]


def test_a_staff_conversation_is_for_staff_only_and_its_writes_wait(connect, person, theatre):
    assert connect(person(), staff=1, ready=False).receive()["type"] == "error"
    boss = person("boss", is_staff=True)
    chat = connect(boss, staff=1)
    approval = chat.call("staff_shows_create", name="Lear", price="1").one("approval")
    boss.is_staff = False
    boss.save()
    assert chat.approve(approval).one("error")["code"] == "identity"
    assert connect(boss, conversation=chat.id, ready=False).receive()["type"] == "error"
    assert 3 not in theatre.shows


def test_cancel_ends_the_request_keeps_the_words_and_the_next_turn_works(connect, model):
    model.script(hang(say("Let me")), say("Yes."))
    chat = connect()
    chat.send("message", text="Hello")
    chat.send("message", text="Queued")
    chat.until("text")
    chat.send("cancel")
    stopped = chat.until()
    assert stopped.one("reply")["text"].startswith("Let")
    assert stopped.one("notice")["code"] == "stopped"
    assert chat.until().types == ["done"]
    assert model.requests[0].left.wait(2)
    assert chat.say("Still there?").text == "Yes."


def test_a_conversation_runs_one_turn_at_a_time(connect, person, model):
    model.script(say("one two three", delay=0.1), say("Second."))
    ann = person()
    first = connect(ann)
    second = connect(ann, conversation=first.id)
    first.send("message", text="A")
    first.until("text")
    second.say("B")
    assert "one two three" in [message["content"] for message in model.requests[1].messages]


def test_a_failed_call_reaches_the_model_and_the_person(connect, model):
    model.script(together(call("shows_retrieve", id=9), call("shows_retrieve")), say("Sorry."))
    result = connect().say("Show nine").one("tool_result")
    assert not result["ok"]
    assert "There is no such show." in result["html"]
    assert len(model.requests[1].results) == 2


def test_the_model_knows_what_a_button_did(connect, model):
    model.script(say("Hamlet."))
    chat = connect()
    chat.call("wishes_create", show=1)
    assert model.requests == []
    chat.say("What did I wish for?")
    assert '{"wishes":[1]}' in [message["content"] for message in model.requests[0].messages]


@pytest.mark.parametrize(
    ("failure", "code"),
    [
        (fail(401, "Revoked on Lady Day: sk-abc", code="invalid_api_key"), "model_key"),
        (fail(429, "Spent on Lady Day: sk-abc", code="insufficient_quota"), "model_credit"),
        (fail(404, "Retired on Lady Day", code="model_not_found"), "model_model"),
    ],
)
def test_why_a_provider_fails_is_for_staff_and_guided_mode_takes_over(
    connect, person, model, mailoutbox, failure, code
):
    model.always = failure
    ann, boss = person(), person("boss", is_staff=True, is_superuser=True)
    chat = connect(ann)
    frames = chat.say("what is on")
    assert chat.ready["mode"] == "model"
    error = frames.one("error")
    assert (error["code"], error["message"]) == (
        "model_busy",
        "The assistant is not available just now.",
    )
    assert "No AI model is answering" in frames.text
    assert frames.one("tool_result")["tool"] == "shows_list"
    exported = str(personal_data.export(ann))
    assert [word for word in ("Lady Day", code, "127.0.0.1") if word in exported] == []

    for_staff = connect(boss, staff=1).say("Hi").one("error")
    assert for_staff["code"] == code
    for told in (for_staff["message"], mailoutbox[0].body, Alert.objects.get().detail):
        assert "on Lady Day" in told
        assert "sk-abc" not in told


def test_guided_mode_does_not_redo_what_the_model_began(connect, model):
    model.script(call("wishes_create", show=1), fail(401))
    frames = connect().say("wish for show 1")
    writes = [each["tool"] for each in frames.all("tool_result") if each["effect"] != "read"]
    assert writes == ["wishes_create"]
    assert frames.types[-2:] == ["error", "done"]


def test_the_model_gets_the_owners_name_and_instructions(connect, model):
    model.always = say("Hello")
    chat = connect()
    chat.say("Hi")
    persona.save(Clerk(name="Ada {x}", instructions="Speak in verse."))
    chat.say("Hi")
    cache.clear()
    before, after = (seen.instructions for seen in model.requests)
    assert "You are Clerk" in before
    assert "You are Ada {x}" in after
    assert after.endswith("Speak in verse.")
