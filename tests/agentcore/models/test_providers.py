"""Each provider's own rules, held by a scripted server that refuses what it would."""

import json

import pytest
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming

from agentcore import (
    Agent,
    History,
    InvalidCall,
    Limits,
    Replied,
    Result,
    Toolbox,
    Usage,
    from_function,
    from_openapi,
)
from agentcore.models.dialects import DIALECTS
from tests.agentcore.notebook import agent_for, collect, of
from tests.agentcore.recording_api import body, document, record
from tests.provider_rules import Refused, check_function, check_messages
from tests.scripted_model import ScriptedModel, call, chunk, raw


def tool_taking(schema):
    return from_openapi(document({"POST /t": {"operationId": "t", "requestBody": body(schema)}}))[0]


def fragment(index=0, id=None, name=None, arguments=None, **more):
    return chunk(
        {
            "tool_calls": [
                {
                    "index": index,
                    "id": id,
                    "function": {"name": name, "arguments": arguments},
                    **more,
                }
            ]
        }
    )


END = chunk(finish="tool_calls")


@pytest.mark.parametrize(
    ("fragments", "ids"),
    [
        ([fragment(0, "a", "read", ""), fragment(0, arguments='{"id": 1}')], [1]),
        ([fragment(0, "a", "read", '{"id"'), fragment(0, "a", "read", ": 1}")], [1]),
        ([fragment(0, "a", "read", '{"id"'), fragment(0, "b", "", ": 1}")], [1]),
        ([fragment(0, "a", "read", {"id": 1})], [1]),
        ([fragment(0, "a", "read", '{"id": 1}'), fragment(0, "b", "read", '{"id": 2}')], [1, 2]),
        (
            [fragment(None, "", "read", '{"id": 1}'), fragment(None, "", "read", '{"id": 2}')],
            [1, 2],
        ),
        (
            [
                fragment(0, "a", "read"),
                fragment(1, "b", "read"),
                fragment(1, arguments='{"id": 2}'),
                fragment(0, arguments='{"id": 1}'),
            ],
            [1, 2],
        ),
    ],
)
async def test_fragments_make_the_right_calls_however_they_are_numbered(
    server, notebook, fragments, ids
):
    server.script(raw(*fragments, END), "Done.")
    await collect(agent_for(notebook, server).run("Go"))
    assert [result["id"] for result in server.requests[1].results] == ids


@pytest.mark.parametrize("provider", DIALECTS)
async def test_a_whole_conversation_is_accepted_by_every_provider(notebook, provider):
    steps = call("read", "{oops"), call("read", id=1), "Milk.", call("burn", id=1), "Kept."
    with ScriptedModel(*steps, provider=provider) as server:
        agent = agent_for(notebook, server)
        await agent.history.record(agent.toolbox["find"], {}, Result(True, []))
        for text in ("Read it", "Burn it", "No"):
            await collect(agent.run(text, context="/page"))
    assert len(server.requests) == 5


@pytest.mark.parametrize(
    ("wire", "known"),
    [("chat", CompletionCreateParamsStreaming), ("responses", ResponseCreateParamsStreaming)],
)
async def test_a_request_holds_only_fields_that_the_sdk_knows(server, notebook, wire, known):
    model = server.script("Hi.").model(api=wire, dialect="openai", options={"temperature": 0})
    await collect(agent_for(notebook, server, model=model, limits=Limits(steps=1)).run("Hi"))
    assert server.requests[0].body.keys() <= known.__annotations__.keys()
    assert (server.requests[0].body["temperature"], server.requests[0].body["tool_choice"]) == (
        0,
        "none",
    )


async def test_geminis_signature_is_echoed_whole_from_a_stored_history(notebook):
    signature = {"google": {"thought_signature": "abc", "more": [1]}}
    with ScriptedModel(
        raw(fragment(0, "a", "burn", '{"id":1}', extra_content=signature), END),
        "Gone.",
        provider="gemini",
    ) as server:
        agent = agent_for(notebook, server)
        await collect(agent.run("Go"))
        stored = History(json.loads(json.dumps(agent.history.messages)))
        await collect(agent_for(notebook, server, history=stored).resume({"a": True}))
    assert server.requests[1].messages[2]["tool_calls"][0]["extra_content"] == signature


async def test_deepseeks_reasoning_is_sent_back_even_when_empty_and_is_not_shown(notebook):
    thinking = raw(
        chunk({"reasoning_content": "Hm, "}),
        chunk({"reasoning_content": "yes."}),
        fragment(0, "a", "find", "{}"),
        END,
    )
    with ScriptedModel(thinking, call("find"), "Two.", provider="deepseek") as server:
        events = await collect(agent_for(notebook, server).run("Go"))
    replies = [m for m in server.requests[2].messages if m["role"] == "assistant"]
    assert [m["reasoning_content"] for m in replies] == ["Hm, yes.", ""]
    assert [e.text for e in of(Replied, events)] == ["", "", "Two."]


async def test_encrypted_reasoning_goes_back_before_its_call_and_only_within_its_turn(
    server, notebook
):
    reasoning = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "opaque"}
    made = {
        "type": "function_call",
        "id": "fc_1",
        "call_id": "a",
        "name": "find",
        "arguments": "{}",
    }
    usage = {
        "input_tokens": 2000,
        "output_tokens": 50,
        "input_tokens_details": {"cached_tokens": 1024},
    }
    events = [
        {"type": "response.output_item.done", "output_index": n, "item": item}
        for n, item in enumerate([reasoning, made])
    ]
    server.script(
        raw(
            *events,
            {
                "type": "response.completed",
                "response": {"output": [reasoning, made], "usage": usage},
            },
        ),
        "Two.",
        "Bye.",
    )
    agent = agent_for(notebook, server, model=server.model(api="responses"))
    assert of(Replied, await collect(agent.run("Go")))[0].usage == Usage(2000, 50, 1024)
    await collect(agent.run("Thanks"))

    _, second, third = (seen.body for seen in server.requests)
    assert (second["store"], second["input"][1], second["input"][2]["call_id"]) == (
        False,
        reasoning,
        "a",
    )
    assert reasoning not in third["input"]


@pytest.mark.parametrize("dialect", ["openai-strict", "gemini", "deepseek", "local"])
def test_a_constraint_that_a_dialect_lacks_is_described_and_still_enforced(dialect):
    tool = tool_taking(record(code={"type": "string", "pattern": "[A-Z]{3}", "maxLength": 70_000}))
    field = DIALECTS[dialect].function(tool)["parameters"]["properties"]["code"]
    assert field.keys() == {"type", "description"}
    assert field["description"] == "(pattern: [A-Z]{3}; maxLength: 70000)"
    with pytest.raises(InvalidCall, match="does not match"):
        tool.check({"code": "abc"})


def test_in_strict_mode_null_stands_for_an_argument_left_out():
    tool = tool_taking(record(["a"], a="string", inner=record(size={"enum": ["S"]})))
    function = DIALECTS["openai-strict"].function(tool)
    check_function(function, "openai")
    assert (function["strict"], function["parameters"]["required"]) == (True, ["a", "inner"])
    assert tool.check({"a": "x", "inner": {"size": None}}) == {"a": "x", "inner": {}}


def nested(depth):
    return record(["a"], a=nested(depth - 1)) if depth else {"type": "string"}


@pytest.mark.parametrize(
    "schema",
    [
        record(note={"type": ["string", "null"]}),
        record(meta="object"),
        nested(11),
        record(**{name: {"enum": list(range(300))} for name in "abcd"}),
    ],
)
def test_a_tool_that_strict_mode_would_change_is_sent_lax(schema):
    assert "strict" not in DIALECTS["openai-strict"].function(tool_taking(schema))


def test_what_gemini_cannot_type_is_described_and_read_back():
    tool = tool_taking(
        record(meta="object", level={"enum": [1, 2]}, note={"type": ["string", "null"]})
    )
    assert DIALECTS["gemini"].function(tool)["parameters"]["properties"] == {
        "meta": {"type": "string", "description": "A JSON object, written as text."},
        "level": {"type": "integer", "description": "(one of: [1,2])"},
        "note": {"type": "string", "nullable": True},
    }
    assert tool.check({"meta": '{"a": 1}'}) == {"meta": {"a": 1}}


def many_tools(count, **hints):
    def act(text: str):
        return "é word " * 3000

    return Toolbox(
        [from_function(act, name=f"t{n}", effect="read", **hints) for n in range(count)],
        embeddings=False,
    )


async def test_no_request_holds_more_than_128_tools(server):
    server.script("Hi.")
    await collect(Agent(server.model(), many_tools(200, pinned=True)).run("Hi"))
    assert len(server.requests[0].tools) == 128


async def test_requests_to_ollama_fit_its_default_context():
    with ScriptedModel(
        always=lambda seen: "Ok." if seen.results else call("t1", text="x"), provider="ollama"
    ) as server:
        agent = Agent(server.model(), many_tools(60, description="Does a thing. " * 20))
        for turn in range(12):
            await collect(agent.run(f"Please use t{turn * 5}"))
    assert max(seen.size / 3.5 + seen.body["max_tokens"] for seen in server.requests) < 4096


def test_the_scripted_server_refuses_what_a_provider_would():
    made = {"id": "a", "function": {"name": "t", "arguments": "{}"}}
    user = {"role": "user", "content": "Hi"}
    with pytest.raises(Refused, match="without its result"):
        check_messages([user, {"role": "assistant", "tool_calls": [made]}, user], "local")
    with pytest.raises(Refused, match="bad tool name"):
        check_function({"name": "a.b"}, "local")
    with pytest.raises(Refused, match="unknown keyword"):
        check_function(
            {"name": "t", "parameters": record(a={"type": "string", "pattern": "a"})}, "gemini"
        )
