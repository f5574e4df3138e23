import asyncio
import socket

import pytest

from agentcore import (
    Done,
    KeyRefused,
    Model,
    ModelBusy,
    ModelError,
    NoModel,
    Replied,
    Retrying,
    Text,
    check_model,
)
from tests.agentcore.notebook import Notebook, agent_for, collect, of
from tests.scripted_model import ScriptedModel, call, chunk, cut, drop, fail, hang, raw, say

AT_ONCE = {"Retry-After": "0"}


@pytest.mark.parametrize(
    "environ",
    [
        {},
        {
            "OPENAI_API_KEY": " ",
            "OPENAI_BASE_URL": "",
            "AGENT_MODEL": "m",
            "AGENT_FALLBACK_MODEL": "n",
        },
    ],
)
def test_with_neither_key_nor_address_there_is_no_model(environ):
    assert not Model.configured(environ)
    with pytest.raises(NoModel):
        Model.from_env(environ)


@pytest.mark.parametrize(
    ("address", "name", "api", "dialect"),
    [
        ("", "", "responses", "openai"),
        ("https://api.openai.com/v1/", "gpt-6-luna", "responses", "openai"),
        ("https://api.anthropic.com/v1/", "any", "chat", "claude"),
        ("https://generativelanguage.googleapis.com/v1beta/openai/", "any", "chat", "gemini"),
        ("https://api.deepseek.com", "any", "chat", "deepseek"),
        ("https://router.example/v1", "google/gemini-3-flash", "chat", "gemini"),
        ("http://127.0.0.1:11434/v1", "deepseek-r1", "chat", "ollama"),
        ("http://127.0.0.1:8080/v1", "", "chat", "local"),
        ("https://notapi.openai.com.example/v1", "", "chat", "local"),
    ],
)
def test_api_and_dialect_follow_the_address_and_the_name(address, name, api, dialect):
    environ = {"OPENAI_API_KEY": "k", "OPENAI_BASE_URL": address, "AGENT_MODEL": name}
    model = Model.from_env(environ)
    assert (model.api, model.dialect.name) == (api, dialect)
    chosen = Model.from_env({**environ, "AGENT_API": "Chat", "AGENT_DIALECT": "openai-strict"})
    assert (chosen.api, chosen.dialect.name) == ("chat", "openai-strict")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("AGENT_API", "rest"),
        ("AGENT_DIALECT", "x"),
        ("AGENT_CONTEXT", "8k"),
        ("AGENT_TIMEOUT", "0"),
        ("OPENAI_BASE_URL", "localhost:11434"),
        ("OPENAI_BASE_URL", "http://a:b/"),
        ("OPENAI_API_KEY", "sk-…"),
    ],
)
def test_a_bad_setting_is_named_and_is_not_taken_for_none(name, value):
    with pytest.raises(ModelError, match=name) as caught:
        Model.from_env({"OPENAI_API_KEY": "k", name: value})
    assert not isinstance(caught.value, NoModel)


@pytest.mark.parametrize("wire", ["chat", "responses", "messages"])
@pytest.mark.parametrize(
    "trouble",
    [
        fail(429, headers=AT_ONCE),
        fail(503, headers=AT_ONCE),
        hang(),
        cut(call("write", text="b"), after=4),
    ],
)
async def test_passing_trouble_is_retried_and_no_write_is_repeated(server, notebook, wire, trouble):
    server.script(call("write", text="a"), trouble, "Saved.")
    model = server.model(api=wire, timeout=0.5 if trouble.hangs else 60)
    events = await collect(agent_for(notebook, server, model=model).run("Go"))
    assert (events[-1], len(of(Retrying, events))) == (Done("answered", "Saved."), 1)
    assert notebook.log == [("write", "a")]
    assert server.requests[1].body == server.requests[2].body


@pytest.mark.parametrize(
    "broken",
    [
        cut(say("One two three"), after=3),
        cut(raw(chunk({"content": "One "})), after=1),
        raw(chunk({"content": "One "}), {"error": {"message": "Overloaded"}}),
        raw(chunk({"content": "One "}), {"choices": "what"}),
    ],
)
async def test_the_words_of_a_broken_reply_are_withdrawn(server, notebook, broken):
    server.script(broken, "Whole.")
    agent = agent_for(notebook, server)
    events = await collect(agent.run("Go"))
    assert [type(e) for e in events[-5:-1]] == [Text, Retrying, Text, Replied]
    assert [m["text"] for m in agent.history.messages] == ["Go", "Whole."]


@pytest.mark.parametrize(
    ("trouble", "requests"),
    [
        (fail(429, headers=AT_ONCE), 3),
        (fail(429, headers={"Retry-After": "600"}), 1),
        (fail(429, code="insufficient_quota"), 1),
        (fail(400), 1),
    ],
)
async def test_retries_are_bounded_and_only_for_what_may_pass(server, notebook, trouble, requests):
    server.always = trouble
    with pytest.raises(ModelError):
        await collect(agent_for(notebook, server).run("Go"))
    assert len(server.requests) == requests


async def test_a_second_model_takes_over_with_its_own_key_and_dialect(server, notebook):
    server.script(call("write", text="a"), fail(402))
    with ScriptedModel("Saved.", provider="gemini") as second:
        settings = {"AGENT_FALLBACK_MODEL": "gemini-x", "AGENT_FALLBACK_BASE_URL": second.url}
        model = Model.from_env({**server.env, **settings, "OPENAI_API_KEY": "first-key"})
        events = await collect(agent_for(notebook, server, model=model).run("Go"))
    assert [e.model for e in of(Replied, events)] == ["scripted", "gemini-x"]
    assert "first-key" not in second.requests[0].headers["authorization"]
    assert notebook.log == [("write", "a")]


async def test_the_environments_key_is_not_sent_to_an_address_given_in_code(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai-only")
    await check_model(Model("m", base_url=server.script(call("get_weather", city="Paris")).url))
    assert "for-openai-only" not in str(server.requests[0].headers)


async def test_a_kept_connection_that_the_server_has_closed_costs_no_retry(server, notebook):
    server.script(call("find"), drop(), "Two.")
    events = await collect(agent_for(notebook, server, model=server.model(retries=0)).run("Go"))
    assert (events[-1].text, of(Retrying, events)) == ("Two.", [])


def test_one_model_serves_one_event_loop_after_another(server):
    server.always, model = "Hello.", server.model()
    for _ in range(2):
        events = asyncio.run(collect(agent_for(Notebook(), server, model=model).run("Hi")))
        assert (events[-1].text, of(Retrying, events)) == ("Hello.", [])


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        (fail(401, "Incorrect API key provided: sk-wr***ng."), "key"),
        (
            fail(
                400,
                body=[{"error": {"message": "API key not valid. Please pass a valid API key."}}],
            ),
            "key",
        ),
        (fail(429, "You exceeded your current quota.", code="insufficient_quota"), "credit"),
        (fail(400, "Your credit balance is too low to access the API."), "credit"),
        (fail(402, "Insufficient Balance"), "credit"),
        (fail(404, "The model `x` does not exist.", code="model_not_found"), "model"),
        (fail(404, 'model "x" not found, try pulling it first'), "model"),
        (
            fail(404, body={"error": {"type": "not_found_error", "message": "model: claude-x"}}),
            "model",
        ),
        (fail(400, "Model Not Exist"), "model"),
        (fail(400, "registry/library/gemma does not support tools"), "tools"),
        (fail(400, '"auto" tool choice requires --enable-auto-tool-choice and a parser'), "tools"),
        (fail(500, "tools param requires --jinja flag"), "tools"),
        (say("It is sunny."), "tools"),
        (call("get_weather", '{"city": '), "tools"),
        (fail(404, body={"detail": "Not Found"}), "address"),
        (fail(200, body=b"<html>", headers={"Content-Type": "text/html"}), "address"),
        (fail(429, "Rate limit reached for model x"), "busy"),
        (fail(400, "Something else about sk-wrong-key-123"), "request"),
    ],
)
async def test_the_check_names_the_fault_and_never_the_key(server, reply, fault):
    server.always = reply
    with pytest.raises(ModelError) as caught:
        await check_model(
            server.model(api_key="sk-wrong-key-123", retries=0, fallback=server.model())
        )
    assert (caught.value.fault, len(server.requests)) == (fault, 1)
    assert "sk-wr" not in str(caught.value)


async def test_the_check_tells_a_wrong_key_from_a_wrong_address():
    with ScriptedModel(call("get_weather", city="Paris"), key="right") as server:
        with pytest.raises(KeyRefused):
            await check_model(server.model(api_key="wrong"))
        assert (await check_model(server.model())).usage.total == 110
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(ModelError, match="Nothing answers") as caught:
            await check_model(
                Model("m", base_url=f"http://127.0.0.1:{unheard.getsockname()[1]}", retries=0)
            )
    assert (caught.value.fault, isinstance(caught.value, ModelBusy)) == ("address", False)


def completed(*output, **response):
    return {"type": "response.completed", "response": {"output": output, **response}}


async def test_a_reply_that_comes_only_with_its_last_event_is_not_lost(server, notebook):
    message = {"type": "message", "content": [{"type": "output_text", "text": "Hello."}]}
    server.script(raw(completed(message)))
    events = await collect(
        agent_for(notebook, server, model=server.model(api="responses")).run("Hi")
    )
    assert (of(Text, events), events[-1]) == ([Text("Hello.")], Done("answered", "Hello."))


async def test_an_emoji_that_comes_in_halves_is_whole(server, notebook):
    parts = ("Hi \ud83d", "\ude00", " \ud83d.")
    server.script(raw(*(chunk({"content": part}) for part in parts), chunk(finish="stop")))
    events = await collect(agent_for(notebook, server).run("Hi"))
    assert events[-1] == Done("answered", "Hi \U0001f600 \ufffd.")


async def test_an_estimate_of_output_is_no_more_than_a_reply_may_have(server, notebook):
    thought = {"reasoning_details": [{"type": "reasoning.encrypted", "data": "x" * 100_000}]}
    server.script(raw(chunk(thought), chunk({"content": "Hi"}, "stop")))
    (reply,) = of(Replied, await collect(agent_for(notebook, server).run("Hi")))
    assert reply.usage.output_tokens == server.model().max_output_tokens


@pytest.mark.parametrize("usage", [{"input_tokens": 0, "output_tokens": 0}, {"total_tokens": 9}])
async def test_usage_that_counts_no_input_is_estimated(server, notebook, usage):
    server.always = raw(
        {"type": "response.output_text.delta", "delta": "Hi"}, completed(usage=usage)
    )
    events = await collect(
        agent_for(notebook, server, model=server.model(api="responses")).run("Hi")
    )
    (reply,) = of(Replied, events)
    assert reply.usage.estimated
    assert reply.usage.input_tokens > 0
