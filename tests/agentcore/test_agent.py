import asyncio
import json

import pytest

from agentcore import (
    Agent,
    Done,
    Feedback,
    Host,
    InvalidCall,
    Limits,
    Replied,
    Text,
    Toolbox,
    ToolFailed,
    ToolResult,
    Usage,
    from_function,
)
from tests.agentcore.notebook import agent_for, collect, of
from tests.agentcore.recording_api import body, record
from tests.scripted_model import call, chunk, fail, hang, raw, say, together

both_apis = pytest.mark.parametrize("wire", ["chat", "responses", "messages"])


@both_apis
async def test_a_second_call_uses_an_id_from_the_first_in_one_turn(server, notebook, wire):
    server.script(
        call("find", word="egg"),
        lambda seen: call("read", id=seen.result[0]["id"]),
        lambda seen: say(f"It says {seen.result['text']}."),
    )
    events = await collect(agent_for(notebook, server, model=server.model(api=wire)).run("Eggs?"))

    step = ["replied", "tool_call", "tool_result"]
    assert [e.type for e in events] == ["offered", *step, *step, *["text"] * 3, "replied", "done"]
    assert events[-1] == Done("answered", "It says eggs.")
    assert "".join(e.delta for e in of(Text, events)) == "It says eggs."
    assert [e.usage for e in of(Replied, events)] == [Usage(100, 10)] * 3
    assert [e.request_bytes for e in of(Replied, events)] == [r.size for r in server.requests]


@pytest.mark.parametrize("arguments", [None, "", "null", " "])
async def test_a_call_with_null_or_empty_arguments_runs_with_none(server, api, arguments):
    fragment = {"index": 0, "id": "a", "function": {"name": "things", "arguments": arguments}}
    server.script(raw(chunk({"tool_calls": [fragment]}, "tool_calls")), "Done.")
    await collect(Agent(server.model(), Toolbox(api.tool(operationId="things"))).run("Go"))
    assert [received.target for received in api.received] == ["/things"]


async def test_reads_run_together(server):
    barrier = asyncio.Barrier(3)

    async def meet(n: int):
        await asyncio.wait_for(barrier.wait(), 2)
        return n

    server.script(together(*(call("meet", n=n) for n in range(3))), "Met.")
    await collect(Agent(server.model(), Toolbox(from_function(meet, effect="read"))).run("Go"))
    assert server.requests[1].results == [0, 1, 2]


async def test_writes_run_in_order_and_later_reads_see_them(server, notebook):
    server.script(
        together(call("write", text="tea"), call("write", text="jam"), call("read", id=4)), "Ok."
    )
    await collect(agent_for(notebook, server).run("Go"))
    assert server.requests[1].results == [{"id": 3}, {"id": 4}, {"id": 4, "text": "jam"}]


async def test_invalid_arguments_go_back_to_the_model_and_do_not_run(server, notebook):
    server.script(call("read", number=1), call("read", id="1"), "Milk.")
    events = await collect(agent_for(notebook, server).run("Go"))

    assert {fault.path for fault in of(Feedback, events)[0].faults} == {"id", "number"}
    assert "id: missing; expected integer" in server.requests[1].result
    assert notebook.log == [("read", 1)]


@pytest.mark.parametrize("name", ["reed", "functions.read", "read it!"])
async def test_an_unknown_tool_gets_the_nearest_names(server, notebook, name):
    server.script(call(name, id=1), "Sorry.")
    await collect(agent_for(notebook, server).run("Go"))
    assert "nearest names: read" in server.requests[1].result
    assert not notebook.log


@both_apis
@pytest.mark.parametrize("arguments", ['{"text": "half a no', '{"text": "whole"}', ""])
async def test_a_call_cut_at_the_length_limit_never_runs(server, notebook, wire, arguments):
    server.script(together(call("find"), call("write", arguments)).but(finish="length"), "Sorry.")
    await collect(agent_for(notebook, server, model=server.model(api=wire)).run("Go"))
    assert notebook.log == [("find", "")]
    assert "cut off" in server.requests[1].result


async def test_corrections_are_bounded_and_the_user_still_gets_an_answer(server, notebook):
    server.always = lambda seen: "I give up." if "tool_choice" in seen.body else call("read")
    events = await collect(agent_for(notebook, server, limits=Limits(retries=2)).run("Go"))
    assert len(of(Feedback, events)) == 3
    assert events[-1] == Done("answered", "I give up.")


async def test_a_model_that_never_stops_calling_is_stopped(server, notebook):
    server.always = call("write", text="again")
    agent = agent_for(notebook, server, limits=Limits(steps=3))
    assert (await collect(agent.run("Go")))[-1].reason == "steps"
    assert (len(server.requests), len(notebook.log), agent.history.open_calls) == (3, 2, [])


async def test_calls_past_the_limit_of_one_reply_do_not_run(server, notebook):
    server.script(together(*[call("find")] * 5), "Ok.")
    await collect(agent_for(notebook, server, limits=Limits(calls=3)).run("Go"))
    assert len(notebook.log) == 3


async def test_a_turn_stops_at_its_tokens(server, notebook):
    server.always = call("find")
    events = await collect(agent_for(notebook, server, limits=Limits(tokens=200)).run("Go"))
    assert (events[-1].reason, len(server.requests)) == ("tokens", 2)


@pytest.mark.parametrize("step", [hang(), hang(say("Well")), call("find")])
async def test_a_turn_stops_at_its_time_and_the_next_one_works(server, notebook, step):
    notebook.gate.clear()
    server.script("Hello.", step, "Back.")
    agent = agent_for(notebook, server)
    await collect(agent.run("Hi"))
    agent.limits = Limits(seconds=0.3)
    assert (await collect(agent.run("Go")))[-1].reason == "time"
    agent.limits = Limits()
    assert (await collect(agent.run("Again")))[-1] == Done("answered", "Back.")


async def test_an_answer_cut_at_its_length_says_so(server, notebook):
    server.script(say("One two", finish="length"))
    assert (await collect(agent_for(notebook, server).run("Go")))[-1] == Done("length", "One two")


async def test_a_422_is_a_failure_that_the_model_may_correct(server, api):
    api.routes["/things"] = lambda r: (201, r.json) if r.json["n"] else (422, {"n": "Not zero."})
    tool = api.tool("POST /things", operationId="make", requestBody=body(record(n="integer")))
    server.script(call("make", n=0), call("make", n=1), "Made.")
    events = await collect(Agent(server.model(), Toolbox(tool), approve=lambda _: True).run("Go"))

    assert [e.result.ok for e in of(ToolResult, events)] == [False, True]
    assert server.requests[1].result == {"error": {"n": "Not zero."}, "status": 422}


async def test_a_megabyte_reaches_the_user_whole_and_the_model_bounded(server, api):
    rows = [{"id": n, "text": "x" * 1000} for n in range(1000)]
    api.routes["/things"] = (200, {"results": rows, "count": 1000})
    server.script(call("things"), "Many.")
    events = await collect(Agent(server.model(), Toolbox(api.tool(operationId="things"))).run("Go"))

    assert of(ToolResult, events)[0].result.data["results"] == rows
    copy = server.requests[1].result
    assert len(json.dumps(copy)) < 6500
    assert (copy["count"], copy["results"][0]["id"]) == (1000, 0)
    assert copy["results"][-1] == f"({1001 - len(copy['results'])} more items cut)"


async def test_an_unforeseen_error_reaches_the_log_and_not_the_model(server, caplog):
    def connect():
        raise RuntimeError("postgres://shop:hunter2@db")

    server.script(call("connect"), "Sorry.")
    await collect(Agent(server.model(), Toolbox(from_function(connect, effect="read"))).run("Go"))
    assert server.requests[1].result == {"error": "The tool broke (RuntimeError)."}
    assert "hunter2" in caplog.text


@pytest.mark.parametrize(
    ("step", "error"), [(call("read"), InvalidCall), (call("read", id=9), ToolFailed)]
)
async def test_failures_are_raised_by_option(server, notebook, step, error):
    server.script(step)
    with pytest.raises(error):
        await collect(agent_for(notebook, server, raise_failures=True).run("Go"))


async def test_each_request_extends_the_last_with_context_at_its_end(server, notebook):
    server.always = "Yes."
    agent = agent_for(notebook, server, instructions="Be kind.")
    for text, page in [("One", "/a"), ("Two", "/a"), ("Three", "/b")]:
        await collect(agent.run(text, context=page))

    first, second, third = server.requests
    assert third.messages[:4] == second.messages
    assert second.messages[:2] == first.messages
    assert first.instructions.endswith("Be kind.")
    assert [seen.user for seen in server.requests] == [
        "One\n\n<context>/a</context>",
        "Two",
        "Three\n\n<context>/b</context>",
    ]


class Meter(Host):
    def __init__(self, budget=10**6):
        super().__init__()
        self.budget, self.reserved, self.used = budget, [], []

    async def before_request(self, tokens):
        if tokens > self.budget:
            raise PermissionError("The budget is spent.")
        self.reserved.append(tokens)

    async def after_request(self, usage):
        self.used.append(usage)


async def test_the_host_may_refuse_a_request_before_it_is_sent(server, notebook):
    with pytest.raises(PermissionError):
        await collect(agent_for(notebook, server, host=Meter(budget=10)).run("Go"))
    assert not server.requests


async def test_every_reservation_is_followed_by_its_usage(server, notebook):
    server.script(fail(503), call("find"), say("Nothing much.", usage=None))
    meter = Meter()
    await collect(agent_for(notebook, server, host=meter).run("Go"))

    refused, reported, estimated = meter.used
    assert (refused, reported) == (Usage(), Usage(100, 10))
    assert estimated.estimated
    assert estimated.input_tokens == meter.reserved[2] > server.requests[2].size / 4
    assert 3 <= estimated.output_tokens <= 10


async def test_call_ids_that_are_missing_or_repeat_are_replaced(server, notebook):
    def numbered(call_id):
        fragment = {
            "index": 0,
            "id": call_id,
            "function": {"name": "read", "arguments": '{"id":1}'},
        }
        return raw(chunk({"tool_calls": [fragment]}, "tool_calls"))

    server.script(numbered("call_0"), numbered("call_0"), numbered(None), "Ok.")
    events = await collect(agent_for(notebook, server).run("Go"))
    assert len({e.id for e in of(ToolResult, events)}) == 3


async def test_half_an_emoji_does_not_spoil_the_next_turn(server, notebook):
    server.script("Yes?", "Hello.")
    agent = agent_for(notebook, server)
    assert (await collect(agent.run("Hi \ud83d")))[-1] == Done("answered", "Yes?")
    assert (await collect(agent.run("Hi?")))[-1] == Done("answered", "Hello.")
