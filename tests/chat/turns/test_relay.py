"""A model that is late, empty or endless, and a visitor who signs out or leaves meanwhile."""

import threading
import time
import uuid

import pytest
from django.utils import timezone

from agentcore.jsontext import size
from chat import conversations
from chat.models import Alert, Conversation, Trace
from chat.traces import keeping
from chat.turns import relay
from tests.chat.websocket.test_consumer import close_code
from tests.chat.wire import eventually
from tests.scripted_model import call, chunk, endless, hang, say

WORDS = chunk({"content": "on and **on** and on and on and on and on "})


@pytest.fixture
def quick(monkeypatch):
    monkeypatch.setattr(relay, "TICK_SECONDS", 0.05)
    monkeypatch.setattr(relay, "SLOW_SECONDS", 0.1)


@pytest.fixture
def answer(model):
    """The model's first reply waits until this is set."""
    released = threading.Event()
    model.script(lambda seen: released.wait(30) and say("At last."))
    yield released
    released.set()


def waiting(chat, text="Hello"):
    chat.send("message", text=text)
    assert chat.until("notice")[-1]["code"] == "slow"
    return chat


def test_at_the_default_time_outs_a_hung_provider_gives_way_to_guided_mode(connect, model):
    model.always = hang()
    began = time.monotonic()
    chat = connect()
    chat.send("message", text="what is on")
    meanwhile = chat.until("notice")
    assert meanwhile.one("tool_result")["tool"] == "shows_list"
    assert meanwhile[-1]["code"] == "slow"
    assert time.monotonic() - began < 10
    assert chat.call("echo_list").one("tool_result")["ok"]

    assert '"model_busy"' in chat.socket.recv(timeout=70)
    assert 59 < time.monotonic() - began < 70
    guided = chat.until()
    assert guided.one("text")["guided"]
    assert not guided.all("tool_result"), "The card that was read ahead is drawn once."
    assert len(model.requests) == 1
    assert "in time" in Alert.objects.get().detail

    began = time.monotonic()
    assert chat.say("what is on").one("tool_result")["tool"] == "shows_list"
    assert time.monotonic() - began < 20


def test_a_turn_that_runs_out_of_time_with_nothing_done_goes_on_guided(connect, model, limits):
    limits(TURN_SECONDS=1)
    model.script(endless(chunk({"reasoning_content": "Hm"}), delay=0.05))
    assert connect().say("what is on").one("tool_result")["tool"] == "shows_list"


def test_buttons_work_while_a_slow_model_still_gets_to_answer(
    connect, person, model, theatre, answer, quick
):
    chat = waiting(connect(person()))
    chat.send("message", text="And then?")
    pressed = chat.call("bookings_create", show=1)
    assert pressed.one("done") == {"type": "done", "ahead": "call"}
    assert chat.approve(pressed.one("approval")).one("settled")["state"] == "done"
    assert chat.ask("list").one("conversations")

    model.script(say("Booked, I see."))
    answer.set()
    first = chat.until()
    assert (first.one("reply")["text"], first[-1]) == ("At last.", {"type": "done"})
    assert chat.until().text == "Booked, I see."
    roles = [message["role"] for message in model.requests[1].messages[1:]]
    assert roles[:5] == ["user", "assistant", "user", "assistant", "tool"]
    assert len(theatre.bookings) == 1


def test_after_a_reload_buttons_and_stop_work(connect, person, model, quick):
    model.script(hang(), say("Yes."))
    ann = person()
    before = waiting(connect(ann))
    before.close(1001)
    chat = connect(ann, conversation=before.id)
    assert chat.ready["busy"]
    assert chat.call("wishes_create", show=1).one("tool_result")["ok"]
    chat.send("cancel")
    assert chat.until("notice")[-1]["code"] == "stopped"
    assert model.requests[0].left.wait(5)
    assert chat.say("Still there?").text == "Yes."


def test_stop_drops_a_message_that_waits_after_a_reload_with_no_error(
    connect, person, model, quick
):
    model.script(hang())
    ann = person()
    chat = connect(ann, conversation=waiting(connect(ann)).id)
    chat.send("message", text="And then?")
    assert chat.call("echo_list").one("done")["ahead"] == "call"
    chat.send("cancel")
    assert not {"error", "said"} & set(chat.until().types)
    assert model.requests[0].left.wait(5)


def test_a_message_after_a_reload_waits_for_the_answer_however_slow(
    connect, person, model, limits, answer, quick
):
    limits(LEASE_SECONDS=1)
    ann = person()
    chat = connect(ann, conversation=waiting(connect(ann)).id)
    chat.send("message", text="And then?")
    assert chat.call("echo_list").one("done")["ahead"] == "call"
    time.sleep(2.2)
    model.script(say("Second."))
    answer.set()
    assert chat.until().text == "Second."


def test_asking_for_staff_meanwhile_stops_the_model(connect, model, quick):
    model.script(hang())
    chat = waiting(connect())
    frames = chat.approve(chat.call("handoff_create").one("approval"))
    assert frames.one("state")["handler"] == "waiting"
    assert model.requests[0].left.wait(5)


def test_a_visitor_who_is_offline_for_a_while_finds_the_answer(connect, person, server, answer):
    ann = person()
    chat = connect(ann)
    chat.send("message", text="Hello")
    chat.until("said")
    server.drop_connections()
    time.sleep(3.5)
    answer.set()
    server.wait_until_idle()
    said, reply = connect(ann, conversation=chat.id).ready["transcript"][:2]
    assert (said["text"], reply["text"]) == ("Hello", "At last.")


@pytest.mark.parametrize(
    ("reply", "code", "requests"),
    [
        (say(""), "model_empty", 3),
        (say("", finish="function_call_filter: MALFORMED_FUNCTION_CALL"), "model_empty", 3),
        (say("Here is how", finish="content_filter"), "model_filter", 1),
    ],
)
def test_no_answer_is_named_and_guided_mode_takes_over(connect, model, reply, code, requests):
    model.always = reply
    frames = connect().say("what is on")
    assert (frames.one("error")["code"], len(model.requests)) == (code, requests)
    assert frames.one("tool_result")["tool"] == "shows_list"
    assert "reply" not in frames.types
    is_filter = code == "model_filter"
    assert ("content filter" in frames.one("error")["message"]) is is_filter
    assert Alert.objects.exists() is not is_filter


def test_an_endless_reply_is_cut_and_its_live_html_is_in_proportion(connect, model, monkeypatch):
    monkeypatch.setattr(relay, "FRAME_SECONDS", 0)
    monkeypatch.setattr(relay, "RENDER_SECONDS", 0)
    model.script(endless(WORDS))
    frames = connect(html="live").say("Hello")
    assert "length limit" in frames.one("notice")["message"]
    assert len(frames.one("reply")["text"]) < 33_000
    live = [frame["html"] for frame in frames.all("text") if "html" in frame]
    assert len(live) > 10
    assert size(live) < 5 * size(frames.one("reply")["html"])


def test_words_that_come_fast_share_frames_and_none_waits_for_the_next(connect, model):
    model.script(say("on " * 60, delay=0.002).but(stop_after=41, hangs=True))
    chat = connect()
    chat.send("message", text="Hello")
    deltas = []
    while "".join(deltas).count("on") < 40:
        deltas.append(chat.until("text")[-1]["delta"])
    assert len(deltas) < 20
    assert chat.ask("cancel").one("reply")["text"] == "".join(deltas)


def test_stop_ends_an_endless_reply(connect, model):
    model.script(endless(WORDS, delay=0.02))
    chat = connect(html="live")
    chat.send("message", text="Hello")
    chat.until("text")
    assert chat.ask("cancel").one("notice")["code"] == "stopped"
    assert model.requests[0].left.wait(5)


@pytest.mark.parametrize("how", ["signs out", "changes password", "is blocked", "loses token"])
def test_a_reply_ends_when_its_reader(connect, person, client, model, theatre, quick, how):
    model.script(endless(chunk({"content": "on "}), delay=0.02))
    ann = person()
    client.force_login(ann)
    chat = connect(ann if how == "loses token" else client)
    chat.send("message", text="Hello")
    chat.until("text")
    if how == "signs out":
        client.logout()
    elif how == "changes password":
        ann.set_password("another")
    ann.is_active = how != "is blocked"
    ann.save()
    theatre.tokens.clear()

    frames = chat.until()
    assert (frames.one("error")["code"], frames.all("reply")) == ("identity", [])
    assert close_code(chat) == 4401
    assert model.requests[0].left.wait(5)


def test_no_word_reaches_a_socket_that_signed_out_while_it_waited(
    connect, person, client, model, answer
):
    client.force_login(person())
    chat = connect(client)
    chat.send("message", text="Hello")
    eventually(lambda: model.requests)
    client.logout()
    answer.set()
    assert "At last" not in str(chat.until())


def test_a_turn_whose_worker_dies_leaves_a_trace_and_says_so(connect, person, model, monkeypatch):
    model.script(call("shows_list"), say("Two."), say("Yes."))
    ann = person()
    chat = connect(ann)
    with monkeypatch.context() as dying:
        dying.setattr("chat.turns.lease.conversations.release", lambda *_: 1 / 0)
        chat.say("What is on?")
    trace = Trace.objects.get()
    assert (trace.outcome, trace.summary) == ("unfinished", "What is on?")
    assert not Trace.objects.filter(keeping.failed()).exists()

    Conversation.objects.update(answering_ends=timezone.now(), lease_ends=timezone.now())
    assert Trace.objects.filter(keeping.failed()).get() == trace
    for _ in range(2):
        again = connect(ann, conversation=chat.id)
        errors = [each for each in again.ready["transcript"] if each["type"] == "error"]
        assert [(e["code"], uuid.UUID(e["turn"])) for e in errors] == [("interrupted", trace.pk)]
    assert again.say("Still there?").text == "Yes."
    assert not conversations.row(trace.conversation).get().busy
