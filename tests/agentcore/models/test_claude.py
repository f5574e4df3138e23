"""Anthropic's Messages API, through its own SDK."""

import json
import sys
from collections.abc import Iterator

import pytest
from anthropic.types import RawMessageStreamEvent
from anthropic.types.message_create_params import MessageCreateParamsStreaming
from pydantic import TypeAdapter

from agentcore import (
    Agent,
    ContentFiltered,
    KeyRefused,
    Limits,
    Model,
    ModelBusy,
    ModelError,
    NoModel,
    OutOfCredit,
    UnknownModel,
    Usage,
    data_url,
)
from agentcore.testing import streams
from tests.agentcore.notebook import agent_for
from tests.provider_rules import signature_after, unmarked
from tests.scripted_model import ScriptedModel, call, fail, raw, say, together

CLAUDE = {"AGENT_MODEL": "claude-sonnet-5-6", "ANTHROPIC_API_KEY": "sk-ant-own"}


@pytest.fixture
def claude():
    with ScriptedModel(provider="claude") as server:
        yield server


def agent_on(claude, notebook, retries=2, **options):
    model = claude.model(api="messages", retries=retries)
    return agent_for(notebook, claude, model=model, **options)


def thinking(reply, name):
    """A step that thinks first, and signs that with the request."""

    def step(seen):
        start, *rest = streams.messages(reply, iter([f"toolu_{name}"]))
        head = {"type": "thinking", "thinking": "", "signature": ""}
        deltas = [
            {"type": "thinking_delta", "thinking": name},
            {"type": "signature_delta", "signature": signature_after(seen.body)},
        ]
        return raw(
            start,
            {"type": "ping"},
            {"type": "content_block_start", "index": 0, "content_block": head},
            *({"type": "content_block_delta", "index": 0, "delta": each} for each in deltas),
            *(each | {"index": each["index"] + 1} if "index" in each else each for each in rest),
        )

    return step


def thoughts(seen):
    blocks = (block for message in seen.body["messages"] for block in message["content"])
    return [block["thinking"] for block in blocks if block["type"] == "thinking"]


def whole(value):
    """Pydantic checks an iterable only as it is read."""
    if isinstance(value, dict):
        return {key: whole(each) for key, each in value.items()}
    return [whole(each) for each in value] if isinstance(value, list | Iterator) else value


def error(kind, message):
    return {"type": "error", "error": {"type": kind, "message": message}}


async def test_requests_and_scripted_replies_are_as_the_sdks_types_describe(claude, notebook):
    both = together(say("Looking."), call("read", id=1), call("read", id=9))
    claude.script(thinking(call("find"), "a"), both, "Milk.")
    pictures = [data_url(b"a", "image/png"), "https://pictures.example/b.jpg"]
    agent = agent_on(claude, notebook, limits=Limits(steps=3))
    assert (await agent.ask("", pictures=pictures)).text == "Milk."
    seen, checker = claude.requests[-1], TypeAdapter(MessageCreateParamsStreaming)
    assert whole(checker.validate_python(seen.body)) == seen.body
    assert seen.pictures == pictures and seen.body["tool_choice"] == {"type": "none"}
    assert [each.get("is_error") for each in seen.body["messages"][-1]["content"]] == [None, True]
    assert seen.headers["anthropic-version"]
    for each in streams.messages(both, iter("ab")):
        TypeAdapter(RawMessageStreamEvent).validate_python(each)


async def test_each_request_extends_the_last_and_marks_where_that_one_ended(claude, notebook):
    many = together(*(call("read", id=1) for _ in range(15)))
    agent = agent_on(claude.script(many, "Milk.", call("find"), "Two."), notebook)
    await agent.ask("Read")
    await agent.ask("Count")
    for last, seen in zip(claude.requests, claude.requests[1:], strict=False):
        body, end = seen.body, len(last.body["messages"])
        assert unmarked(body | {"messages": body["messages"][:end]}) == unmarked(last.body)
        ends = [body["messages"][n]["content"] for n in (end - 1, -1)]
        assert all("cache_control" in each[-1] for each in (body["tools"], body["system"], *ends))
    assert "cache_control" not in json.dumps(agent.history.messages)


async def test_tokens_from_and_to_the_cache_count_as_input(claude, notebook):
    start, *rest = streams.messages(say("Hi."), iter(""))
    start["message"]["usage"] |= {"cache_read_input_tokens": 900, "cache_creation_input_tokens": 40}
    usage = (await agent_on(claude.script(raw(start, *rest)), notebook).ask("Hi")).usage
    assert (usage, usage.uncached_tokens) == (Usage(1040, 10, 900, cache_write_tokens=40), 150)


async def test_thinking_goes_back_only_while_all_before_it_stands(claude, notebook):
    steps = [thinking(call("find"), "a"), thinking(call("burn", id=1), "b")]
    claude.script(*steps, thinking(say("Gone."), "c"), thinking(call("find"), "d"), "One.")
    agent = agent_on(claude, notebook)
    paused = await agent.ask("Burn")
    stored = json.loads(json.dumps(agent.history.messages, sort_keys=True))
    agent = agent_on(claude, notebook, history=stored)
    assert (await agent.ask(verdicts={paused.approvals[0].id: True})).text == "Gone."
    agent.toolbox = agent.toolbox.only(["find"])
    await agent.ask("Count")
    assert list(map(thoughts, claude.requests)) == [[], ["a"], ["a", "b"], [], ["d"]]


async def test_it_goes_on_with_another_providers_conversation(claude, notebook):
    made = {"id": "functions.find:0", "name": "find", "arguments": "{"}
    history = [
        {"role": "user", "turn": 1, "text": " "},
        {"role": "assistant", "text": "\n", "calls": [made], "model": "kimi", "echo": {"chat": {}}},
        {"role": "result", "id": made["id"], "ok": False, "content": "Not run."},
    ]
    assert (await agent_on(claude.script("Hi."), notebook, history=history).ask("Hi")).text == "Hi."


@pytest.mark.parametrize(
    ("trouble", "fault", "said"),
    [
        (
            fail(401, body=error("authentication_error", "invalid x-api-key")),
            KeyRefused,
            "ANTHROPIC_API_KEY",
        ),
        (fail(404, body=error("not_found_error", "model: claude-x")), UnknownModel, "claude-x"),
        (
            fail(400, body=error("invalid_request_error", "Your credit balance is too low")),
            OutOfCredit,
            "credit",
        ),
        (fail(529, body=error("overloaded_error", "Overloaded")), ModelBusy, "Overloaded"),
        (raw(error("overloaded_error", "Overloaded")), ModelBusy, "Overloaded"),
        (say("Well", stop_after=3), ModelBusy, "cut"),
        (raw(), ModelBusy, "cut"),
        (say("Well", finish="content_filter"), ContentFiltered, "refusal"),
    ],
)
async def test_its_failures_have_the_usual_names(claude, notebook, trouble, fault, said):
    with pytest.raises(fault, match=said):
        await agent_on(claude.script(trouble), notebook, retries=0).ask("Hi")


async def test_a_call_cut_at_the_length_limit_is_not_run(claude, notebook):
    claude.script(call("write", text="a").but(finish="length"), "Sorry.")
    await agent_on(claude, notebook).ask("Write")
    assert notebook.log == [] and "cut off" in claude.requests[1].result


def test_anthropics_key_alone_starts_no_model_and_openais_never_goes_there():
    with pytest.raises(NoModel):
        Model.from_env({"ANTHROPIC_API_KEY": "k"})
    model = Model.from_env(CLAUDE)
    assert (model.api, model.base_url) == ("messages", "https://api.anthropic.com")
    for name in ("AGENT_MODEL", "AGENT_FALLBACK_MODEL"):
        with pytest.raises(KeyRefused, match="needs ANTHROPIC_API_KEY"):
            Model.from_env({"OPENAI_API_KEY": "k", name: "claude-haiku-5-5"})
    assert Model.from_env(CLAUDE | {"OPENAI_BASE_URL": "https://gateway.example/v1"}).api == "chat"


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "anthropic", None)
    with pytest.raises(ModelError, match=r"shopclerk\[anthropic\]"):
        Model.from_env(CLAUDE)


@pytest.mark.parametrize("api", ["chat", "responses", "messages"])
async def test_extra_headers_are_sent_and_never_quoted_or_given_to_another_server(
    server, api, caplog
):
    server.script(fail(400, "No access for gateway-secret."))
    with ScriptedModel("Hi.") as second:
        variables = {
            "AGENT_API": api,
            "AGENT_HEADERS": '{"X-Gateway": "gateway-secret"}',
            "AGENT_FALLBACK_MODEL": "other",
            "AGENT_FALLBACK_BASE_URL": second.url,
            "AGENT_FALLBACK_HEADERS": '{"X-Title": "Shop"}',
        }
        await Agent(Model.from_env(server.env | variables)).ask("Hi")
    assert server.requests[0].headers["x-gateway"] == "gateway-secret"
    assert "No access for [key]" in caplog.text
    assert {"x-title", "x-gateway"} & second.requests[0].headers.keys() == {"x-title"}


@pytest.mark.parametrize("given", ["X: y", "[1]", '{"X": 1}', '{"X": "a\\nb"}', '{"X Y": "a"}'])
def test_headers_that_cannot_be_sent_are_named(given):
    with pytest.raises(ModelError, match="AGENT_HEADERS"):
        Model.from_env({"OPENAI_API_KEY": "k", "AGENT_HEADERS": given})


@pytest.mark.parametrize("ending", ["", "/", "/v1", "/v1/"])
async def test_an_address_is_taken_with_or_without_its_version(claude, ending):
    address = claude.script("Hi.").url.removesuffix("/v1") + ending
    await Agent(Model.from_env(CLAUDE | {"ANTHROPIC_BASE_URL": address})).ask("Hi")
    assert claude.requests[0].headers["authorization"] == "Bearer sk-ant-own"
