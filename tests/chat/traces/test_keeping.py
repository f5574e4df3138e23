from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

import agentcore
from agentcore.jsontext import dumps, size
from agentcore.tracing.scrubbing import Scrubber
from chat import conversations
from chat.core import personal_data
from chat.models import Conversation, Day, Trace
from chat.traces import keeping
from chat.turns import guided
from tests.collector import attributes, collector
from tests.scripted_model import call, fail, hang, say

__all__ = ["collector"]


def latest():
    return Trace.objects.latest("started")


def steps(trace=None):
    return [(s.kind, s.facts.get("state") or s.error) for s in keeping.spans_of(trace or latest())]


def test_a_models_turn_keeps_every_step(connect, person, model):
    model.script(
        fail(503),
        call("shows_retrieve", id="first"),
        call("shows_retrieve", id=1),
        call("bookings_create", show=1),
        say("Booked."),
    )
    chat = connect(person())
    frames = chat.say("Book Hamlet")
    asking, asked = latest(), ("request", "")
    assert str(asking.pk) == frames.one("said")["turn"]
    assert (asking.kind, asking.outcome, asking.tokens) == ("model", "waiting", 330)
    assert steps() == [
        *[("offer", ""), ("request", "model_busy"), asked, ("fault", "invalid_call"), asked],
        *[("call", ""), asked, ("preview", ""), ("approval", "waiting")],
    ]
    offer, _, request, fault, _, read, *_ = spans = keeping.spans_of(asking)
    assert offer.facts["tools"]["shows_list"] == "all"
    assert (request.facts["input_tokens"], request.facts["bytes"]) == (100, model.requests[1].size)
    assert fault.content["faults"][0].startswith("id: expected")
    assert (read.content["arguments"], read.content["result"]["name"]) == ({"id": 1}, "Hamlet")
    assert [span.start for span in spans] == sorted(span.start for span in spans)
    assert 0 < read.seconds < asking.seconds

    chat.approve(frames.one("approval"))
    assert steps() == [("approval", "approved"), ("call", ""), asked]
    assert (latest().kind, latest().outcome, latest().summary) == ("verdict", "done", "Book seats")


def test_guided_and_button_turns_are_traced(connect, person):
    chat = connect(person())
    chat.say("what is on")
    assert (latest().kind, steps()) == ("guided", [("offer", ""), ("call", "")])
    chat.call("shows_retrieve", id=9)
    assert (latest().kind, latest().outcome, steps()) == ("button", "failed", [("call", "404")])
    chat.call("donations_create", amount="lots")
    assert steps() == [("fault", "invalid_call"), ("form", "")]
    approval = chat.call("bookings_create", show=1).one("approval")
    assert steps() == [("preview", ""), ("approval", "waiting")]
    chat.ask("reject", id=approval["id"])
    assert steps() == [("approval", "rejected")]
    chat.call("no_such_tool")
    assert latest().outcome == "refused"
    assert Trace.objects.count() == Day.objects.get().turns == 6


def test_a_turn_is_traced_however_it_ends(connect, model, monkeypatch):
    model.script(hang(say("Let me")), fail(401), fail(401))
    chat = connect()
    chat.send("message", text="Hi")
    chat.until("text")
    chat.ask("cancel")
    assert (latest().outcome, steps()[-1]) == ("stopped", ("request", "stopped"))
    assert keeping.spans_of(latest())[-1].content["text"].startswith("Let")

    chat.say("what is on")
    assert (latest().kind, latest().outcome) == ("guided", "failed")
    read = [("offer", ""), ("call", "")]
    assert steps() == [*read, ("request", "model_key"), *read]

    monkeypatch.setattr(guided, "answer", lambda *_: {}["private words"])
    assert chat.say("again").all("error")[-1]["code"] == "server"
    assert (latest().outcome, keeping.turn_of(latest()).error) == ("failed", "KeyError")
    assert "private words" not in dumps(latest().record)


def test_a_trace_that_cannot_be_stored_costs_the_person_nothing(connect, monkeypatch, caplog):
    monkeypatch.setattr(keeping, "record_of", lambda *_: 1 / 0)
    assert "error" not in connect().say("what is on").types
    assert "could not be stored" in caplog.text


def test_no_credential_is_kept_or_sent(connect, person, model, collector, monkeypatch):
    monkeypatch.setenv("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "true")
    monkeypatch.setenv("OPENAI_API_KEY", "plainwordskey")
    ann, browser = person("annabel"), Client()
    browser.force_login(ann)
    secrets = [ann.token, browser.session.session_key, "plainwordskey", "abc123"]
    for who, own in [(ann, secrets[0]), (browser, secrets[1])]:
        words = f"{own} plainwordskey /orders/link/abc123/"
        model.script(call("echo_list"), call("shows_list", q=words), say(words))
        assert own in dumps(connect(who).say(words).all("tool_result")[0]["data"])
    kept = dumps(list(Trace.objects.values())) + collector.everything
    assert [secret for secret in secrets if secret in kept] == []


def test_opentelemetry_gets_each_kind_of_turn_once(connect, model, collector):
    model.script(say("Hello"))
    chat = connect()
    chat.say("Hi")
    chat.call("shows_list")
    spans = collector.spans()
    operations = [attributes(span)["gen_ai.operation.name"] for span in spans]
    assert operations == ["invoke_agent", "chat", "invoke_agent", "execute_tool"]
    assert {attributes(span)["gen_ai.conversation.id"] for span in spans} == {chat.id}
    assert attributes(spans[2])["agentcore.turn"] == str(latest().pk)


@pytest.mark.postgres
@pytest.mark.parametrize("count", [1, 30, 500])
def test_any_turn_is_one_bounded_row(db, count):
    conversation, trace = Conversation.objects.create(), agentcore.Trace()
    trace.turn.facts["kind"], trace.turn.content["prompt"] = "model", "語\0" * 2000
    for number in range(count):
        trace.add("offer", "tools", tools={f"tool_{n}": "match" for n in range(128)})
        trace.add("call", "x" * 64).answer(agentcore.Result(True, [f"row {number}" * 9] * 999))
    keeping.store(keeping.row_of(conversation.pk, conversation, trace, Scrubber()))
    assert size(latest().record) <= keeping.MOST_BYTES
    assert len(steps()) + latest().record["dropped"] == 2 * count


def test_traces_expire_before_their_conversation(connect, limits):
    chat = connect()
    chat.say("old")
    Trace.objects.update(started=timezone.now() - timedelta(days=31))
    chat.say("new")
    assert keeping.kept().get().summary == "new"
    conversations.purge_expired()
    assert Trace.objects.get().summary == "new"
    limits(TRACE_DAYS=0)
    chat.say("never")
    assert Trace.objects.count() == 1


@pytest.mark.postgres
def test_a_staff_chat_that_named_a_customer_is_erased_with_them(connect, person):
    ann, boss = person("ann+1"), person("boss", is_staff=True)
    about_ann, about_another = connect(boss, staff=1), connect(boss, staff=1)
    about_ann.say("Who is\nANN+1@example.com?")
    about_another.say("Who is joann+1@example.com?")
    personal_data.erase(ann)
    assert str(Trace.objects.get().conversation_id) == about_another.id


def test_traces_are_exported_and_erased_with_their_person(connect, person):
    ann, bob = person(), person("bob")
    connect(ann).say("Ann's words")
    connect(bob).say("Bob's words")
    [[trace]] = [conversation["traces"] for conversation in personal_data.export(ann)]
    assert trace["record"]["turn"]["content"]["prompt"] == "Ann's words"
    personal_data.erase(ann)
    assert Trace.objects.get().conversation.user == bob
