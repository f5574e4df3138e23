import json

import pytest
from django.test import Client
from websockets.exceptions import ConnectionClosed, InvalidStatus

from chat import conversations
from tests.scripted_model import call, hang, say


def close_code(chat):
    with pytest.raises(ConnectionClosed) as closed:
        chat.until("never")
    return closed.value.rcvd.code


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Authorization": "Bearer wrong"},
        {"Authorization": "Unknown scheme"},
        {"Authorization": "Basic YTpi"},
    ],
)
def test_the_handshake_needs_our_origin_or_a_good_token(connect, headers):
    with pytest.raises(InvalidStatus, match="403"):
        connect(headers=headers)


def test_a_cookie_counts_for_nothing_without_our_origin(connect, person, client):
    client.force_login(person())
    cookie = {"Cookie": f"sessionid={client.session.session_key}"}
    for extra in ({}, {"Origin": "https://other.example"}, {"Authorization": "Bearer wrong"}):
        with pytest.raises(InvalidStatus):
            connect(headers=cookie | extra)
    assert connect(client).ready["signed_in"]


def test_a_listed_front_end_sends_its_token_in_the_first_frame(connect, person, settings):
    settings.CLERK = {**settings.CLERK, "ORIGINS": ["https://app.example"]}
    ann, headers = person(), {"Origin": "https://app.example"}
    chat = connect(headers=headers, ready=False, auth="frame")
    chat.send("auth", token=ann.token)
    assert chat.receive()["type"] == "ready"
    assert chat.call("echo_list").one("tool_result")["data"]["user"] == ann.pk

    for kind, fields in [("auth", {"token": "wrong"}), ("message", {"text": "Hi"})]:
        chat = connect(headers=headers, ready=False, auth="frame")
        chat.send(kind, **fields)
        assert close_code(chat) == 4401


def test_a_malformed_frame_gets_an_error_and_the_socket_lives(connect):
    chat = connect()
    for raw in ["", "{", "[]", "null", b"\0", "{}", '{"type":1}', '{"type":"x"}', '"\\ud800"']:
        chat.socket.send(raw)
        assert chat.receive()["type"] == "error"
    for raw in [
        '{"type":"message"}',
        '{"type":"message","text":5}',
        '{"type":"message","text":" "}',
        json.dumps({"type": "message", "text": "a" * 4001}),
        json.dumps({"type": "message", "text": "a" * 100_000}),
        '{"type":"call","tool":"echo_list","arguments":[]}',
        '{"type":"call","tool":"nothing"}',
        '{"type":"call","tool":"echo_list","arguments":{"a":' + "[" * 30 + "]" * 30 + "}}",
        '{"type":"call","tool":"echo_list","arguments":{"a":' + "[" * 9000 + "]" * 9000 + "}}",
        '{"type":"approve","id":"not an id"}',
        '{"type":"reject"}',
        json.dumps({"type": "message", "text": "Half an emoji: \ud83d"}),
        json.dumps({"type": "call", "tool": "echo_list", "arguments": {"wait": float("nan")}}),
    ]:
        chat.socket.send(raw)
        frames = chat.until()
        assert frames.types == ["error", "done"]
        assert frames[0]["code"] != "server"
    assert chat.call("echo_list").one("tool_result")["ok"]


def test_every_frame_of_a_flood_gets_exactly_one_done(connect):
    chat = connect()
    for _ in range(40):
        chat.send("call", tool="echo_list", arguments={"wait": 0.02})
    answers = [chat.until() for _ in range(40)]
    assert any(frame.get("code") == "busy" for frames in answers for frame in frames)
    chat.send("ping")
    assert chat.receive()["type"] == "state"


def test_signing_out_ends_the_socket_before_its_next_frame(connect, person, client, theatre):
    client.force_login(person())
    chat = connect(client)
    approval = chat.call("bookings_create", show=1).one("approval")
    client.logout()
    assert chat.approve(approval).types == ["error", "done"]
    assert close_code(chat) == 4401
    assert theatre.bookings == []


def test_a_token_revoked_in_mid_turn_makes_no_more_calls(connect, person, model, theatre):
    def revoke_and_call(seen):
        theatre.tokens.clear()
        return call("wishes_create", show=1)

    model.script(revoke_and_call)
    chat = connect(person())
    assert chat.say("Wish for show 1").one("error")["code"] == "identity"
    assert close_code(chat) == 4401
    assert not theatre.write_started.is_set()
    assert len(model.requests) == 1


def test_nothing_is_pushed_to_a_socket_that_has_signed_out(connect, person, client):
    ann = person()
    client.force_login(ann)
    old = connect(client)
    client.logout()
    connect(ann, conversation=old.id).call("bookings_list")
    assert old.receive()["code"] == "identity"
    assert close_code(old) == 4401


def test_only_its_owner_resumes_a_conversation(connect, person):
    anns, guests = connect(person()), connect()
    bob = person("bob")
    for who, wanted in [(bob, anns.id), (None, anns.id), (None, guests.id), (bob, "junk")]:
        chat = connect(who, conversation=wanted, ready=False)
        assert chat.receive()["type"] == "error"
        assert close_code(chat) == 4404


def test_a_guests_conversation_is_claimed_at_sign_in(connect, person):
    browser, ann = Client(), person()
    browser.get("/chat/session/")
    guest = connect(browser)
    guest.call("wishes_create", show=1)
    browser.post("/login/", {"username": ann.email, "password": "secret"})

    assert guest.call("echo_list").one("error")["code"] == "identity"
    chat = connect(browser, conversation=guest.id)
    assert [frame["tool"] for frame in chat.ready["transcript"]] == ["wishes_create"]
    assert chat.call("wishes_create", show=2).one("tool_result")["data"] == {"wishes": [1, 2]}
    assert ann.conversations.count() == 1


def test_a_resumed_conversation_has_its_transcript_and_its_history(connect, person, model):
    model.script(call("shows_list"), say("Two **shows**."), say("Hamlet."))
    ann = person()
    first = connect(ann)
    first.say("What is on?")
    first.close()

    chat = connect(ann, conversation=first.id)
    said, card, reply = chat.ready["transcript"]
    assert said["text"] == "What is on?"
    assert "Hamlet" in card["html"]
    assert "<strong>shows</strong>" in reply["html"]
    assert connect(ann, conversation=first.id, after=card["seq"]).ready["transcript"] == [reply]
    chat.say("Which is cheaper?")
    assert "30.00" in json.dumps(model.requests[-1].messages)


def test_a_second_tab_gets_each_entry_once(connect, person):
    ann = person()
    first = connect(ann)
    second = connect(ann, conversation=first.id)
    first.call("shows_list")
    first.call("echo_list")
    seen = second.until("tool_result") + second.until("tool_result") + second.call("bookings_list")
    tools = [frame["tool"] for frame in seen if frame["type"] == "tool_result"]
    assert tools == ["shows_list", "echo_list", "bookings_list"]


def test_the_model_request_ends_when_the_client_leaves(connect, model):
    model.script(hang(say("Let me")))
    chat = connect()
    chat.send("message", text="Hello")
    chat.until("text")
    chat.close()
    assert model.requests[0].left.wait(2)


def test_an_answer_survives_a_move_to_another_page(connect, person, model, limits):
    limits(RECONNECT_SECONDS=0.5)
    model.script(say("one two three four five six", delay=0.15))
    ann = person()
    chat = connect(ann)
    chat.send("message", text="Count")
    chat.until("text")
    chat.close(1001)
    next_page = connect(ann, conversation=chat.id)
    assert next_page.ready["busy"]
    assert next_page.until("reply")[-1]["text"] == "one two three four five six"


def test_the_model_request_ends_when_a_closed_page_does_not_return(connect, model, limits):
    limits(RECONNECT_SECONDS=0.1)
    model.script(hang(say("Let me")))
    chat = connect()
    chat.send("message", text="Hello")
    chat.until("text")
    chat.close(1001)
    assert model.requests[0].left.wait(2)


@pytest.mark.parametrize("approved", [False, True])
def test_a_write_under_way_is_finished_and_recorded_when_the_client_leaves(
    connect, person, model, theatre, server, approved
):
    theatre.write_seconds = 0.3
    model.script(call("bookings_create" if approved else "wishes_create", show=1))
    ann = person()
    chat = connect(ann)
    if approved:
        chat.send("approve", id=chat.say("Book show 1").one("approval")["id"])
    else:
        chat.send("message", text="Wish for show 1")
    assert theatre.write_started.wait(10)
    chat.close()
    server.wait_until_idle()

    conversation = ann.conversations.get()
    results = [f for f in conversations.transcript(conversation) if f["type"] == "tool_result"]
    assert [result["ok"] for result in results if result["effect"] != "read"] == [True]
    assert conversations.recall(conversation)[-1]["ok"]
    assert not conversation.busy
    assert len(model.requests) == 1


def test_a_slow_tool_holds_up_no_other_chat(connect):
    slow, quick = connect(), connect()
    slow.send("call", tool="echo_list", arguments={"wait": 1})
    slow.until("tool_call")
    assert quick.call("echo_list").one("tool_result")["ok"]
    with pytest.raises(TimeoutError):
        slow.socket.recv(timeout=0)
