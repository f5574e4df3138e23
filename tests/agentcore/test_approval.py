import asyncio
import json

import pytest

from agentcore import (
    Agent,
    AgentError,
    ApprovalNeeded,
    Done,
    Feedback,
    History,
    Host,
    Limits,
    Result,
    Toolbox,
    ToolResult,
    from_object,
)
from tests.agentcore.notebook import agent_for, collect, of
from tests.scripted_model import call, chunk, raw, together


async def pause(notebook, server, *calls):
    """Runs to the approvals, and gives their ids and a new agent made from the stored JSON."""
    server.script(together(*calls))
    agent = agent_for(notebook, server)
    events = await collect(agent.run("Go"))
    assert events[-1].reason == "approval"
    stored = History(json.loads(json.dumps(agent.history.messages)))
    return [e.id for e in of(ApprovalNeeded, events)], agent_for(notebook, server, history=stored)


def writes(notebook):
    return [entry for entry in notebook.log if entry[0] in ("write", "burn")]


async def test_a_call_that_needs_approval_pauses_with_its_preview(server, notebook):
    server.script(call("burn", id="1"))
    *_, request, done = await collect(agent_for(notebook, server).run("Go"))
    assert (request.arguments, request.preview.data) == ({"id": 1}, {"id": 1, "text": "milk"})
    assert (done.reason, writes(notebook)) == ("approval", [])


async def test_an_approved_call_runs_once_from_a_stored_history(server, notebook):
    (call_id,), agent = await pause(notebook, server, call("burn", id=1))
    server.script("Gone.")
    assert (await collect(agent.resume({call_id: True})))[-1] == Done("answered", "Gone.")
    assert server.requests[1].result == {"burnt": "milk"}
    with pytest.raises(AgentError, match="not waiting"):
        agent.resume({call_id: True})
    assert writes(notebook) == [("burn", 1)]


async def test_a_refused_call_gets_a_result_and_never_runs(server, notebook):
    (call_id,), agent = await pause(notebook, server, call("burn", id=1))
    server.script("Kept.")
    await collect(agent.resume({call_id: False}))
    assert "declined" in server.requests[1].result
    assert not writes(notebook)


async def test_a_model_cannot_reuse_an_approved_calls_id(server, notebook):
    (call_id,), agent = await pause(notebook, server, call("burn", id=1))
    again = {"index": 0, "id": call_id, "function": {"name": "burn", "arguments": '{"id": 2}'}}
    server.script(raw(chunk({"tool_calls": [again]}, "tool_calls")))
    events = await collect(agent.resume({call_id: True}))
    assert (events[-1].reason, writes(notebook)) == ("approval", [("burn", 1)])


async def test_the_time_that_a_person_takes_is_not_the_turns(server, notebook):
    server.script(call("burn", id=1), "Gone.")
    agent = agent_for(
        notebook, server, limits=Limits(seconds=1), approve=lambda _: asyncio.sleep(1.1, True)
    )
    assert (await collect(agent.run("Go")))[-1] == Done("answered", "Gone.")


async def test_only_true_approves(server, notebook):
    (call_id,), agent = await pause(notebook, server, call("burn", id=1))
    with pytest.raises(TypeError):
        agent.resume({call_id: "no"})
    server.script(call("burn", id=1), "Kept.")
    await collect(agent_for(notebook, server, approve=lambda _: "no").run("Go"))
    assert not writes(notebook)


async def test_the_host_may_run_an_approved_call_itself(server, notebook):
    (call_id,), agent = await pause(notebook, server, call("burn", id=1))
    server.script("Gone.")
    events = await collect(agent.resume({call_id: Result(True, {"done": "by the host"})}))
    assert server.requests[1].result == {"done": "by the host"}
    assert not writes(notebook)
    assert not of(ToolResult, events)


async def test_several_calls_queue_and_the_model_waits_for_every_verdict(server, notebook):
    (first, second), agent = await pause(notebook, server, call("burn", id=1), call("burn", id=2))
    events = await collect(agent.resume({second: True}))
    assert [e.type for e in events] == ["tool_call", "tool_result", "done"]
    assert (events[-1].reason, len(server.requests)) == ("approval", 1)
    server.script("One went.")
    await collect(agent.resume({first: False}))
    assert "declined" in server.requests[1].results[0]
    assert server.requests[1].results[1] == {"burnt": "eggs"}


async def test_nothing_overtakes_a_waiting_call(server, notebook):
    calls = call("write", text="a"), call("burn", id=1), call("write", text="b"), call("burn", id=2)
    (first,), agent = await pause(notebook, server, *calls)
    assert writes(notebook) == [("write", "a")]

    events = await collect(agent.resume({first: True}))
    assert writes(notebook) == [("write", "a"), ("burn", 1), ("write", "b")]
    assert [e.arguments for e in of(ApprovalNeeded, events)] == [{"id": 2}]


async def test_a_new_message_withdraws_each_waiting_call(server, notebook):
    ids, agent = await pause(notebook, server, call("burn", id=1), call("burn", id=2))
    server.script("Sure.")
    await collect(agent.run("Yes, I approve."))
    results = [m["content"] for m in server.requests[1].messages if m["role"] == "tool"]
    assert [text.startswith("Not run") for text in results] == [True, True]
    with pytest.raises(AgentError):
        agent.resume({ids[0]: True})
    assert not writes(notebook)


async def test_a_failed_preview_is_feedback_and_not_a_question(server, notebook):
    server.script(call("burn", id=9), "No such note.")
    events = await collect(agent_for(notebook, server).run("Go"))
    assert (len(of(Feedback, events)), of(ApprovalNeeded, events)) == (1, [])
    assert "KeyError: 9" in server.requests[1].result


async def test_a_preview_that_is_not_a_read_does_not_run(server, notebook):
    tools = from_object(notebook, overrides={"read": {"effect": "confirm", "preview": "burn"}})
    server.script(call("read", id=1))
    events = await collect(Agent(server.model(), Toolbox(tools)).run("Go"))
    assert (of(ApprovalNeeded, events)[0].preview, notebook.log) == (None, [])


async def test_a_program_may_answer_each_approval_as_it_comes(server, notebook):
    async def approve(request):
        return request.preview.data["text"] == "eggs"

    server.script(together(call("burn", id=1), call("burn", id=2)), "Done.")
    events = await collect(agent_for(notebook, server, approve=approve).run("Go"))
    assert (events[-1].reason, notebook.notes) == ("answered", {1: "milk"})


async def test_the_host_may_ask_approval_for_more(server, notebook):
    class Careful(Host):
        def needs_approval(self, tool):
            return True

    server.script(together(call("write", text="a"), call("find")))
    events = await collect(agent_for(notebook, server, host=Careful()).run("Go"))
    assert (len(of(ApprovalNeeded, events)), notebook.log) == (2, [])


async def test_an_approved_tool_that_the_user_has_since_lost_does_not_run(server, notebook):
    (call_id,), agent = await pause(notebook, server, call("burn", id=1))
    agent.toolbox = agent.toolbox.only(["read"])
    server.script("I cannot.")
    await collect(agent.resume({call_id: True}))
    assert not writes(notebook)


async def test_a_buttons_call_is_known_to_the_model_even_while_another_waits(server, notebook):
    (call_id,), agent = await pause(notebook, server, call("burn", id=1))
    await agent.history.record(agent.toolbox["write"], {"text": "tea"}, Result(True, {"id": 3}))
    server.script("Both done.")
    await collect(agent.resume({call_id: True}))
    results = [m["content"] for m in server.requests[1].messages if m["role"] == "tool"]
    assert results == ['{"burnt":"milk"}', '{"id":3}']
