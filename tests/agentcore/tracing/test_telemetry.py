import asyncio
import json
import os
import subprocess
import sys

import pytest

from agentcore import Agent, Effect, KeyRefused, Toolbox, Trace, from_function, hints
from agentcore.tracing import telemetry
from agentcore.tracing.trace import MOST_SPANS
from tests.agentcore.notebook import collect
from tests.collector import Collector, attributes, collector
from tests.conftest import ROOT
from tests.scripted_model import call, fail, hang, say, together

__all__ = ["collector"]

CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
INTERNAL, CLIENT, ERROR = 1, 3, 2


@hints(effect=Effect.READ)
def weather(city: str) -> dict:
    """The weather."""
    return {"sky": "drizzle", "api_key": "open sesame"}


def order(thing: str) -> str:
    """Order a thing."""
    return "ordered"


def agent(server, **options):
    tools = Toolbox([from_function(weather), from_function(order)])
    return Agent(server.model(), tools, **options)


def eventful(server):
    server.script(
        fail(503, "The provider says whimsy."),
        together(call("weather", town="Ulverston"), call("invented_tool")),
        call("weather", city="Ulverston"),
        call("order", thing="umbrella"),
        say("Wrap up warm."),
    )
    return collect(agent(server, approve=lambda request: True).run("Will I get soaked?"))


async def test_a_plain_agent_sends_spans_in_the_genai_conventions(server, collector):
    await eventful(server)
    root, *steps = collector.spans()
    chat = f"chat {server.model().name}"
    names = [chat, chat, chat, "execute_tool weather", chat, "execute_tool order", chat]
    assert (root.name, root.kind, [step.name for step in steps]) == (
        "invoke_agent",
        INTERNAL,
        names,
    )
    for step in steps:
        assert (step.trace_id, step.parent_span_id) == (root.trace_id, root.span_id)
        assert step.start_time_unix_nano < step.end_time_unix_nano <= root.end_time_unix_nano

    refused, answered, _, tool, *_ = steps
    assert (refused.status.code, attributes(refused)["error.type"]) == (ERROR, "model_busy")
    assert (answered.kind, answered.status.code, root.status.code) == (CLIENT, 0, 0)
    assert (
        attributes(answered).items()
        >= {
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": "openai",
            "gen_ai.response.finish_reasons": ["tool_call"],
            "gen_ai.usage.input_tokens": 100,
            "gen_ai.usage.output_tokens": 10,
            "server.address": "127.0.0.1",
        }.items()
    )
    assert attributes(root)["gen_ai.usage.input_tokens"] == 400
    assert attributes(tool)["gen_ai.tool.name"] == "weather"
    assert attributes(tool)["gen_ai.tool.call.id"]
    events = [event.name.removeprefix("agentcore.") for event in root.events]
    assert events == ["offer", "fault", "fault", "approval", "approval"]
    assert attributes(root.events[-1])["agentcore.state"] == "approved"


WORDS = ("soaked", "Ulverston", "drizzle", "umbrella", "Wrap up", "invented_tool", "town")


async def test_no_content_leaves_by_default(server, collector):
    await eventful(server)
    assert "weather" in collector.everything
    assert [word for word in (*WORDS, "whimsy") if word in collector.everything] == []


async def test_content_leaves_when_asked_for_and_secrets_still_do_not(
    server, collector, monkeypatch
):
    monkeypatch.setenv(CAPTURE, "SPAN_ONLY")
    await eventful(server)
    assert all(word in collector.everything for word in WORDS)
    assert "sesame" not in collector.everything
    assert json.loads(attributes(collector.spans()[0])["gen_ai.output.messages"]) == [
        {
            "role": "assistant",
            "parts": [{"type": "text", "content": "Wrap up warm."}],
            "finish_reason": "stop",
        }
    ]


async def test_a_failed_turn_is_an_error_and_a_stopped_one_is_not(server, collector):
    server.script(fail(401), hang())
    with pytest.raises(KeyRefused):
        await collect(agent(server).run("Hi"))
    turn = asyncio.create_task(collect(agent(server).run("Hi")))
    async with asyncio.timeout(10):
        while len(server.requests) < 2:
            await asyncio.sleep(0.01)
    turn.cancel()
    await asyncio.wait([turn])
    failed, _, stopped, _ = collector.spans()
    assert (failed.status.code, attributes(failed)["error.type"]) == (ERROR, "model_key")
    assert (stopped.status.code, attributes(stopped)["agentcore.stopped"]) == (0, True)


@pytest.mark.parametrize(
    "setting",
    [
        {"OTEL_SDK_DISABLED": "TRUE"},
        {"OTEL_TRACES_EXPORTER": "none"},
        {"OTEL_EXPORTER_OTLP_PROTOCOL": "grpc"},
        {"OTEL_EXPORTER_OTLP_ENDPOINT": "", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": ""},
    ],
)
def test_there_is_no_exporter_unless_one_is_wanted(collector, monkeypatch, setting):
    for name, value in setting.items():
        monkeypatch.setenv(name, value)
    assert telemetry.from_environment() is None


async def test_a_given_trace_is_bounded_counts_everything_and_is_not_sent(server, collector):
    server.script(*[together(*[call("weather", city="X")] * 20)] * 6, say("Done."))
    await collect(agent(server, trace=(trace := Trace())).run("Go"))
    assert (len(trace.spans), trace.dropped, trace.usage.total) == (MOST_SPANS, 28, 770)
    assert (trace.spans[0].kind, trace.spans[-1].content["text"]) == ("offer", "Done.")
    assert collector.spans() == []


PROGRAM = """
import asyncio
from agentcore import Agent, Model, Toolbox
async def main():
    async for event in Agent(Model.from_env(), Toolbox([])).run("Hi"):
        pass
"""
OWN_PROVIDER = """
from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider, export
trace.set_tracer_provider(provider := TracerProvider())
provider.add_span_processor(export.BatchSpanProcessor(OTLPSpanExporter()))
with trace.get_tracer("mine").start_as_current_span("job"):
    asyncio.run(main())
"""


@pytest.mark.parametrize(("ending", "outer"), [("asyncio.run(main())", 0), (OWN_PROVIDER, 1)])
def test_a_program_needs_only_the_variables_and_may_bring_a_provider(server, ending, outer):
    server.script(say("Hello"))
    more = {"OTEL_SERVICE_NAME": "kiosk", "OTEL_EXPORTER_OTLP_HEADERS": "x-team=blue"}
    with Collector() as sink:
        env = {**os.environ, **server.env, **sink.env, **more, "AGENT_EMBEDDINGS": "off"}
        subprocess.run([sys.executable, "-c", PROGRAM + ending], env=env, cwd=ROOT, check=True)
        spans = sink.spans()
    assert (len(spans), spans[outer].name) == (2 + outer, "invoke_agent")
    assert spans[outer].parent_span_id == (spans[0].span_id if outer else b"")
    assert sink.posts[0].headers["x-team"] == "blue"
    assert b"kiosk" in sink.posts[0].body
