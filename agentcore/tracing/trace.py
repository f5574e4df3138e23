"""What happened in one turn, step by step, with times and tokens."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar, Literal

from agentcore import events
from agentcore.errors import AgentError, ModelError
from agentcore.events import Usage
from agentcore.tool import Arguments, Result, Tool

MOST_SPANS = 100

Kind = Literal["offer", "request", "call", "preview", "fault", "approval", "form", "turn"]


@dataclass(slots=True)
class Span:
    STOPPED: ClassVar = "stopped"
    """The `error` of a step that was cancelled."""

    kind: Kind
    name: str
    """The tool or the model."""
    start: float
    """Seconds after the turn began."""
    seconds: float = 0
    error: str = ""
    """One of a few short codes, such as `model_busy` or `404`."""
    facts: dict[str, Any] = field(default_factory=dict)
    """Names and numbers, with nothing that anyone said."""
    content: dict[str, Any] = field(default_factory=dict)
    """Words, arguments and results, whole and with any secrets still in them."""

    def fail(self, error: BaseException) -> None:
        if isinstance(error, asyncio.CancelledError | GeneratorExit):
            self.error = self.STOPPED
        elif isinstance(error, ModelError):
            self.error = f"model_{error.fault}"
        else:
            self.error = type(error).__name__
        # The message of an unforeseen error may hold anything.
        if isinstance(error, AgentError):
            self.content["problem"] = str(error)

    def answer(self, result: Result) -> Result:
        self.content["result"] = result
        if result.status:
            self.facts["status"] = result.status
        if not result.ok:
            self.error = str(result.status or "tool_error")
        return result


class Trace:
    """The spans of one turn, in the order in which they began.

    `turn` is the span of the whole. Past `MOST_SPANS`, spans leave from the middle, since the
    start shows what was meant and the end what went wrong. `usage` counts them all.
    """

    def __init__(self, *, agent: str = "", conversation: str = "") -> None:
        self.agent, self.conversation = agent, conversation
        self.began, self._zero = time.time(), time.perf_counter()
        self.turn = Span("turn", "turn", 0)
        self.spans: list[Span] = []
        self.dropped = 0
        self.usage = Usage()

    def now(self) -> float:
        return time.perf_counter() - self._zero

    def add(self, kind: Kind, name: str, /, **facts: Any) -> Span:
        if len(self.spans) == MOST_SPANS:
            del self.spans[MOST_SPANS // 2]
            self.dropped += 1
        self.spans.append(Span(kind, name, self.now(), facts=facts))
        return self.spans[-1]

    @contextmanager
    def timing(self, kind: Kind, name: str, /, **facts: Any) -> Iterator[Span]:
        span = self.add(kind, name, **facts)
        try:
            yield span
        except BaseException as error:
            span.fail(error)
            raise
        finally:
            span.seconds = self.now() - span.start

    @contextmanager
    def calling(
        self, tool: Tool, arguments: Arguments, *, call_id: str = "", is_preview: bool = False
    ) -> Iterator[Span]:
        """Time a call. Give its result to the span's `answer`."""
        kind: Kind = "preview" if is_preview else "call"
        with self.timing(kind, tool.name, id=call_id, effect=tool.effect.value) as span:
            span.content = {"arguments": arguments, "omit": tool.omit}
            yield span

    def approval(self, name: str, arguments: Arguments, state: str, call_id: str = "") -> None:
        self.add("approval", name, id=call_id, state=state).content["arguments"] = arguments

    def count(self, span: Span, usage: Usage) -> None:
        """Put a model request's tokens on its span, and in the total."""
        span.facts.update(asdict(usage))
        self.usage += usage

    def note(self, event: events.Event) -> None:
        """Keep what an event adds. Requests and calls are timed where they are made."""
        match event:
            case events.Offered():
                span = self.add("offer", "tools", tools=dict(event.tools))
                if event.query is not None:
                    span.content["query"] = event.query
            case events.Feedback():
                # The name is the model's own writing, which need not be that of any tool.
                span = self.add("fault", event.name, id=event.id)
                span.error = "invalid_call"
                span.content["faults"] = [str(fault) for fault in event.faults]
            case events.ApprovalNeeded():
                self.approval(event.tool.name, event.arguments, "waiting", event.id)
            case events.Done():
                self.turn.facts["ending"], self.turn.content["answer"] = event.reason, event.text
                if event.reason not in ("answered", "approval"):
                    self.turn.error = f"limit_{event.reason}"

    def fail(self, error: BaseException) -> None:
        """Say what ended the turn. A reader who leaves at `Done` has stopped nothing."""
        if not (isinstance(error, GeneratorExit) and "ending" in self.turn.facts):
            self.turn.fail(error)

    def end(self) -> None:
        self.turn.seconds = self.now()
