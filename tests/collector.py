"""An OpenTelemetry collector on loopback, which takes OTLP over HTTP."""

from types import SimpleNamespace

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from agentcore.tracing import telemetry
from tests.loopback import Loopback


def _plain(value):
    kind = value.WhichOneof("value")
    return (
        [*map(_plain, value.array_value.values)] if kind == "array_value" else getattr(value, kind)
    )


def attributes(holder):
    return {pair.key: _plain(pair.value) for pair in holder.attributes}


class Collector(Loopback):
    def __init__(self):
        self.posts = []
        super().__init__()

    @property
    def env(self):
        return {
            "OTEL_TRACES_EXPORTER": "otlp",
            "OTEL_EXPORTER_OTLP_ENDPOINT": self.origin,
            "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": f"{self.origin}/v1/traces",
        }

    def handle(self, request, body):
        self.posts.append(SimpleNamespace(headers=request.headers, body=body))
        request.answer(200, b"", {"Content-Type": "application/x-protobuf"})

    def spans(self):
        """All that has been sent, in the order in which it began."""
        if provider := telemetry.from_environment():
            provider.force_flush()
        found = [
            span
            for post in self.posts
            for resource in ExportTraceServiceRequest.FromString(post.body).resource_spans
            for scope in resource.scope_spans
            for span in scope.spans
        ]
        return sorted(found, key=lambda span: span.start_time_unix_nano)

    @property
    def everything(self):
        return "".join(map(str, self.spans()))


@pytest.fixture
def collector(monkeypatch):
    with Collector() as started:
        for name, value in started.env.items():
            monkeypatch.setenv(name, value)
        telemetry.from_environment.cache_clear()
        yield started
        if provider := telemetry.from_environment():
            provider.shutdown()
    telemetry.from_environment.cache_clear()
