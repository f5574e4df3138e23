import asyncio
from contextlib import aclosing

import pytest

from agentcore import Done, History, ModelBusy, Text, ToolResult
from tests.agentcore.notebook import Notebook, agent_for, collect, of
from tests.scripted_model import call, fail, hang, say, together


def start(agent, text="Go"):
    events, spoke = [], asyncio.Event()

    async def consume():
        async with aclosing(agent.run(text)) as stream:
            async for event in stream:
                events.append(event)
                if isinstance(event, Text):
                    spoke.set()

    return asyncio.create_task(consume()), events, spoke


async def test_cancelling_ends_the_model_request_and_keeps_the_words_shown(server, notebook):
    server.script(hang(say("Well")), "Again.")
    agent = agent_for(notebook, server)
    task, _, spoke = start(agent)
    await spoke.wait()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task

    assert await asyncio.to_thread(server.requests[0].left.wait, 5)
    await collect(agent.run("Go on"))
    assert server.requests[1].messages[-2] == {"role": "assistant", "content": "Well"}


async def test_leaving_the_stream_early_ends_the_model_request(server, notebook):
    server.script(hang(say("Well")))
    async with aclosing(agent_for(notebook, server).run("Go")) as events:
        async for event in events:
            if isinstance(event, Text):
                break
    assert await asyncio.to_thread(server.requests[0].left.wait, 5)


async def test_a_write_under_way_finishes_and_is_recorded_and_the_next_does_not_start(
    server, notebook
):
    saved = []

    async def save(message):
        await asyncio.sleep(0)
        saved.append(message)

    notebook.gate.clear()
    server.script(together(call("write", text="a"), call("write", text="b")))
    task, events, _ = start(agent_for(notebook, server, history=History(save=save)))
    await notebook.entered.wait()
    for _ in range(2):
        task.cancel()
        await asyncio.sleep(0.01)
    notebook.gate.set()
    with pytest.raises(asyncio.CancelledError):
        await task

    assert notebook.log == [("write", "a")]
    assert of(ToolResult, events)[0].result.data == {"id": 3}
    assert saved[-1]["content"] == '{"id":3}'


async def test_cancelling_stops_a_read(server, notebook):
    notebook.gate.clear()
    server.script(call("find"))
    task, _, _ = start(agent_for(notebook, server))
    await notebook.entered.wait()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    notebook.gate.set()
    await asyncio.sleep(0.01)
    assert not notebook.log


async def whole_turn(server):
    server.script(together(call("find"), call("write", text="a"), call("burn", id=1)), "Done.")
    agent = agent_for(Notebook(), server, approve=lambda _: True)
    await collect(agent.run("Go"))
    server.always = "Here."
    return agent.history.messages


async def test_after_a_crash_at_any_point_the_next_turn_works(server):
    messages = await whole_turn(server)
    for end in range(len(messages) + 1):
        notebook = Notebook()
        events = await collect(
            agent_for(notebook, server, history=History(messages[:end])).run("Hi")
        )
        assert (events[-1], notebook.log) == (Done("answered", "Here."), [])


async def test_a_write_that_may_have_happened_is_never_repeated(server):
    messages = await whole_turn(server)
    for end, started in enumerate(messages, 1):
        if started["role"] == "started":
            notebook, history = Notebook(), History(messages[:end])
            verdicts = {message["id"]: True for message in history.waiting}
            await collect(agent_for(notebook, server, history=history).resume(verdicts))
            assert history.messages[end]["id"] == started["id"]
            assert "may or may not" in history.messages[end]["content"]
            assert notebook.notes == {1: "milk", 2: "eggs"}


async def test_a_turn_that_the_model_failed_resumes_without_repeating_its_write(server, notebook):
    server.script(call("write", text="a"), fail(500), "Saved.")
    agent = agent_for(notebook, server, model=server.model(retries=0))
    with pytest.raises(ModelBusy):
        await collect(agent.run("Go"))
    assert (await collect(agent.resume()))[-1] == Done("answered", "Saved.")
    assert await collect(agent.resume()) == [Done("answered")]
    assert notebook.log == [("write", "a")]
