"""Sends a finished trace to OpenTelemetry, in its GenAI semantic conventions."""

import functools
import logging
import os
import re
from collections.abc import Iterable
from typing import Any

from opentelemetry import trace as otel
from opentelemetry.context import Context

from agentcore.jsontext import dumps
from agentcore.tracing.scrubbing import Scrubber
from agentcore.tracing.trace import Span, Trace

log = logging.getLogger("agentcore")

_CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
_ATTRIBUTES = {
    "provider": "gen_ai.provider.name",
    "host": "server.address",
    "port": "server.port",
    "max_tokens": "gen_ai.request.max_tokens",
    "input_tokens": "gen_ai.usage.input_tokens",
    "cached_tokens": "gen_ai.usage.cache_read.input_tokens",
    "output_tokens": "gen_ai.usage.output_tokens",
    "first_chunk": "gen_ai.response.time_to_first_chunk",
    "id": "gen_ai.tool.call.id",
}


def export_trace(trace: Trace, secrets: Iterable[str | re.Pattern[str]] = ()) -> None:
    """Does nothing unless OpenTelemetry is set up. It never waits for a collector, or raises."""
    try:
        if provider := _provider():
            wants_content = _setting(_CAPTURE) in ("true", "span_only", "span_and_event")
            scrubber = Scrubber(secrets) if wants_content else None
            _Replay(provider.get_tracer("agentcore"), trace, scrubber).send()
    except Exception:
        log.exception("A trace could not be given to OpenTelemetry.")


def _setting(*names: str) -> str:
    return next(filter(None, (os.environ.get(name, "").strip().lower() for name in names)), "")


def _provider() -> otel.TracerProvider | None:
    """The program's own, if it has set one up."""
    provider = otel.get_tracer_provider()
    return from_environment() if isinstance(provider, otel.ProxyTracerProvider) else provider


@functools.cache
def from_environment() -> otel.TracerProvider | None:
    """A provider for the collector that the standard variables name. There is no default one."""
    if (
        not _setting("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT")
        or _setting("OTEL_SDK_DISABLED") == "true"
        or "otlp" not in (_setting("OTEL_TRACES_EXPORTER") or "otlp")
    ):
        return None
    if _setting("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", "OTEL_EXPORTER_OTLP_PROTOCOL") == "grpc":
        log.error("No spans are sent: set OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf.")
        return None
    try:
        # Here, because the SDK is optional, and slow to import.
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
    except ImportError:
        log.error("No spans are sent: install shopclerk[telemetry].")
        return None
    provider = TracerProvider()
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    return provider


class _Replay:
    """With no scrubber, no content leaves."""

    def __init__(self, tracer: otel.Tracer, trace: Trace, scrubber: Scrubber | None) -> None:
        self.tracer, self.trace, self.scrubber = tracer, trace, scrubber

    def send(self) -> None:
        trace, usage = self.trace, self.trace.usage
        attributes: dict[str, Any] = {"gen_ai.agent.name": trace.agent}
        if request := next((span for span in trace.spans if span.kind == "request"), None):
            attributes |= {
                "gen_ai.provider.name": request.facts["provider"],
                "gen_ai.request.model": request.name,
                _ATTRIBUTES["input_tokens"]: usage.input_tokens,
                _ATTRIBUTES["cached_tokens"]: usage.cached_tokens,
                _ATTRIBUTES["output_tokens"]: usage.output_tokens,
            }
        content = self._content(trace.turn)
        if "prompt" in content:
            said = {"role": "user", "parts": [{"type": "text", "content": content["prompt"]}]}
            attributes["gen_ai.input.messages"] = dumps([said])
        if "answer" in content:
            attributes["gen_ai.output.messages"] = _output(content["answer"], [], "stop")
        root = self._start("invoke_agent", trace.agent, trace.turn, attributes, None)
        if root.is_recording():
            for span in trace.spans:
                self._step(root, span)
        root.end(self._at(trace.turn.seconds))

    def _step(self, root: otel.Span, span: Span) -> None:
        content, inside = self._content(span), otel.set_span_in_context(root)
        if span.kind == "request":
            finish = span.facts.get("finish", "error")
            attributes = {
                "gen_ai.request.model": span.name,
                "gen_ai.request.stream": True,
                "gen_ai.response.finish_reasons": [finish],
            }
            if "text" in content or "calls" in content:
                output = _output(content.get("text", ""), content.get("calls", []), finish)
                attributes["gen_ai.output.messages"] = output
            step = self._start("chat", span.name, span, attributes, inside)
        elif span.kind in ("call", "preview"):
            attributes = {
                "gen_ai.tool.name": span.name,
                "gen_ai.tool.type": "function",
                "agentcore.preview": span.kind == "preview",
            }
            for part in content.keys() & {"arguments", "result"}:
                attributes[f"gen_ai.tool.call.{part}"] = dumps(content[part])
            step = self._start("execute_tool", span.name, span, attributes, inside)
        else:
            # A fault's name is the model's own writing, and so it is content.
            name = span.name
            if span.kind == "fault":
                name = self.scrubber.span(span).name if self.scrubber else ""
            facts = _attributes({"name": name, **span.facts, **content})
            root.add_event(f"agentcore.{span.kind}", facts, self._at(span.start))
            return
        step.end(self._at(span.start + span.seconds))

    def _start(
        self, operation: str, name: str, span: Span, own: dict[str, Any], parent: Context | None
    ) -> otel.Span:
        attributes = {
            "gen_ai.operation.name": operation,
            "gen_ai.conversation.id": self.trace.conversation,
            "error.type": "" if span.error == Span.STOPPED else span.error,
            **_attributes({**span.facts, "stopped": span.error == Span.STOPPED or ""}),
            **own,
        }
        started = self.tracer.start_span(
            f"{operation} {name}".strip(),
            parent,
            otel.SpanKind.CLIENT if span.kind == "request" else otel.SpanKind.INTERNAL,
            {key: value for key, value in attributes.items() if value != ""},
            start_time=self._at(span.start),
        )
        if attributes["error.type"]:
            started.set_status(otel.StatusCode.ERROR)
        return started

    def _content(self, span: Span) -> dict[str, Any]:
        return self.scrubber.span(span).content if self.scrubber else {}

    def _at(self, seconds: float) -> int:
        return int(self.trace.began * 1e9) + int(seconds * 1e9)


def _attributes(facts: dict[str, Any]) -> dict[str, Any]:
    return {
        _ATTRIBUTES.get(name, f"agentcore.{name}"): (
            dumps(fact) if isinstance(fact, dict | list) else fact
        )
        for name, fact in facts.items()
        if fact != ""
    }


def _output(text: str, calls: Any, finish: str) -> str:
    parts = [{"type": "text", "content": text}] if text else []
    parts += [{"type": "tool_call", **call} for call in calls if isinstance(call, dict)]
    return dumps([{"role": "assistant", "parts": parts, "finish_reason": finish}])
