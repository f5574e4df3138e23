"""Replies that are neither an answer nor a known error: empty, filtered, endless or late."""

import asyncio
import time

import pytest

from agentcore import ContentFiltered, Done, EmptyReply, ModelBusy, ModelError, check_model
from agentcore.jsontext import size
from agentcore.models import model as models
from tests.agentcore.notebook import agent_for, collect
from tests.scripted_model import call, chunk, endless, fail, hang, raw, say

WORDS = "on and on " * 20
THINKING = {"type": "response.output_item.added", "item": {"type": "reasoning"}}


def delta(kind, text=WORDS):
    return {"type": f"response.{kind}.delta", "delta": text}


def calling(**function):
    return chunk({"tool_calls": [{"index": 0, "function": function}]})


async def ending(notebook, server, model):
    return (await collect(agent_for(notebook, server, model=model).run("Go")))[-1]


@pytest.mark.parametrize(
    ("wire", "empty"),
    [
        ("chat", say("")),
        ("responses", say("")),
        ("chat", raw(chunk({"content": " \n"}, "stop"))),
        ("chat", raw(chunk({"reasoning_content": "Hm."}, "stop"))),
        ("chat", say("", finish="tool_calls")),
        ("chat", say("", finish="function_call_filter: MALFORMED_FUNCTION_CALL")),
        ("chat", say("Let me look.", finish="MALFORMED_FUNCTION_CALL")),
        ("responses", raw(THINKING, {"type": "response.completed", "response": {}})),
    ],
)
async def test_an_empty_reply_is_retried_and_then_a_fault(server, notebook, wire, empty):
    model = server.script(empty, "Hello.", empty, empty).model(api=wire, retries=1)
    assert await ending(notebook, server, model) == Done("answered", "Hello.")
    with pytest.raises(EmptyReply):
        await ending(notebook, server, model)


@pytest.mark.parametrize(
    ("wire", "filtered"),
    [
        ("chat", say("", finish="content_filter")),
        ("responses", say("", finish="content_filter")),
        ("responses", say("Well", finish="content_filter")),
        ("chat", say("", finish="content_filter: PROHIBITED_CONTENT")),
        ("chat", call("write", text="a").but(finish="SAFETY")),
        ("chat", fail(400, "The prompt was filtered.", code="content_filter")),
    ],
)
async def test_a_content_filter_is_named_and_not_retried(server, notebook, wire, filtered):
    with pytest.raises(ContentFiltered):
        await ending(notebook, server, server.script(filtered).model(api=wire))
    assert notebook.log == []


@pytest.mark.parametrize(
    ("wire", "reply"),
    [
        ("chat", endless(chunk({"content": WORDS}))),
        ("responses", endless(delta("output_text"))),
        ("chat", raw(chunk({"content": WORDS * 5_000}, "stop"))),
    ],
)
async def test_endless_words_are_cut_at_the_replys_limit(server, notebook, wire, reply):
    done = await ending(notebook, server, server.script(reply).model(api=wire))
    assert done.reason == "length"
    assert 32_000 < len(done.text) < 33_000


@pytest.mark.parametrize(
    ("wire", "reply"),
    [
        ("chat", endless(chunk({"reasoning_content": WORDS}))),
        ("chat", endless(chunk({"reasoning": WORDS}))),
        ("chat", endless(chunk({"reasoning_details": [{"text": WORDS}]}))),
        ("chat", endless(chunk({"content": " " * 200}))),
        ("chat", endless(calling(arguments=WORDS), calling(name="write"))),
        ("chat", endless(calling(name="write", arguments='{"text": "again"}'))),
        ("responses", endless(delta("reasoning_summary_text"))),
        ("responses", endless(delta("function_call_arguments"))),
        ("chat", endless(b"x" * 65_536, b"data: ")),
        ("chat", endless(chunk({"extra_content": {"padding": WORDS * 300}}))),
    ],
)
async def test_anything_else_without_end_is_a_fault_and_runs_nothing(server, notebook, wire, reply):
    agent = agent_for(notebook, server, model=server.script(reply).model(api=wire))
    with pytest.raises(ModelError, match=r"length limit|no end"):
        await collect(agent.run("Go"))
    assert await asyncio.to_thread(server.requests[0].left.wait, 10)
    assert (notebook.log, size(agent.history.messages) < 1_000) == ([], True)


@pytest.mark.parametrize(
    ("wire", "reply"),
    [
        ("chat", hang(say("Let me"))),
        ("chat", endless(b": keep-alive\n\n", delay=0.02)),
        ("chat", endless(chunk({"content": ""}), delay=0.02)),
        ("responses", endless({"type": "response.in_progress"}, THINKING, delay=0.02)),
    ],
)
async def test_a_stall_is_a_time_out_whatever_keeps_the_line_open(server, notebook, wire, reply):
    model = server.script(reply).model(api=wire, timeout=0.3, retries=0)
    with pytest.raises(ModelBusy, match="in time"):
        await ending(notebook, server, model)


async def test_a_model_that_keeps_thinking_outlasts_the_time_out(server, notebook):
    thoughts = [chunk({"reasoning_content": "Hm. "})] * 15
    server.script(raw(*thoughts, chunk({"content": "Yes."}, "stop")).but(delay=0.1))
    assert (await ending(notebook, server, server.model(timeout=1, retries=0))).text == "Yes."


async def test_a_whole_reply_counts_though_its_stream_stays_open(server, notebook, monkeypatch):
    monkeypatch.setattr(models, "LAST_CHUNK_SECONDS", 0.1)
    server.script(hang(say("Yes."), after=3))
    assert await ending(notebook, server, server.model()) == Done("answered", "Yes.")


async def test_a_dead_provider_gets_a_short_wait_and_a_slow_one_comes_back(server, notebook):
    slow = say("Here.", wait=0.4)
    model = server.script(hang(), slow, slow, slow).model(timeout=1.2, retries=0)
    for _ in range(2):
        with pytest.raises(ModelBusy):
            await ending(notebook, server, model)
    await asyncio.sleep(2.4)
    for _ in range(2):
        assert (await ending(notebook, server, model)).text == "Here."


async def test_a_failure_that_took_long_is_not_retried(server, notebook, monkeypatch):
    monkeypatch.setattr(models, "RETRY_SECONDS", 0.1)
    server.always = lambda seen: time.sleep(0.1) or fail(504, headers={"Retry-After": "0"})
    with pytest.raises(ModelBusy):
        await ending(notebook, server, server.model())
    assert len(server.requests) == 1


async def test_a_refused_key_comes_with_the_providers_words_and_none_of_the_key(server):
    server.script(fail(401, "Your key ****1234 was revoked on Monday."))
    with pytest.raises(ModelError, match=r"Your key \[key\] was revoked on Monday"):
        await check_model(server.model())
