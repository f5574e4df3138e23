"""What happened in a turn, gathered from its events."""

import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

from agentcore import events
from agentcore.errors import AgentError, InvalidCall
from agentcore.evaluation.subjects import Session
from agentcore.history import Call
from agentcore.jsontext import dumps
from agentcore.names import FIND_TOOLS
from agentcore.selection.toolbox import Toolbox
from agentcore.summary import summarise
from agentcore.tool import Arguments


@dataclass
class Attempt:
    """A call that the model wrote, whatever came of it."""

    tool: str
    written: str
    arguments: Arguments | None = None
    """Repaired and checked. None if they, or the tool's name, were wrong."""
    outcome: Literal["ok", "refused", "invalid", "not run"] = "not run"
    """`refused` is a valid call that its API, or its preview, turned down."""
    approved: bool = False
    result: str = ""
    """What the model was told."""


@dataclass
class Reply:
    """The answer to one model request."""

    text: str
    attempts: list[Attempt]
    usage: events.Usage
    request_bytes: int


@dataclass
class Exchange:
    """A message from the user, and all that followed."""

    prompt: str
    offered: list[str] = field(default_factory=list)
    """At the start, before any use of `find_tools`."""
    replies: list[Reply] = field(default_factory=list)
    ahead: list[Attempt] = field(default_factory=list)
    """The reads that were run before the model was asked."""
    ended: str = ""
    """`Done.reason`, or the `ModelError.fault` if `error` is set."""
    error: str = ""
    seconds: float = 0

    @property
    def attempts(self) -> list[Attempt]:
        """Without `find_tools`, which is the loop's own and acts on nothing."""
        every = (attempt for reply in self.replies for attempt in reply.attempts)
        return [attempt for attempt in (*self.ahead, *every) if attempt.tool != FIND_TOOLS]

    @property
    def answer(self) -> str:
        return "\n".join(filter(None, (reply.text.strip() for reply in self.replies)))


async def exchange(session: Session, prompt: str) -> Exchange:
    """Say one thing. A failure of the model is recorded, not raised."""
    recorder, began = _Recorder(session.toolbox, Exchange(prompt)), time.perf_counter()
    record = recorder.exchange
    try:
        await session.say(prompt, recorder.watch)
    except AgentError as error:
        record.ended, record.error = getattr(error, "fault", "error"), str(error)
    if record.ended == "time":
        record.error = "The turn ran out of time."
    record.seconds = time.perf_counter() - began
    return record


@dataclass
class _Recorder:
    toolbox: Toolbox
    exchange: Exchange
    by_id: dict[str, Attempt] = field(default_factory=dict)

    def watch(self, event: events.Event) -> None:
        match event:
            case events.Offered(query=None):
                self.exchange.offered = list(event.tools)
            case events.Offered():
                found = (name for name, reason in event.tools.items() if reason == "found")
                waiting = (each for each in self.by_id.values() if each.outcome == "not run")
                finding = next(each for each in waiting if each.tool == FIND_TOOLS)
                finding.outcome, finding.result = "ok", ", ".join(found)
            case events.Replied():
                attempts = {call["id"]: self._attempt(call) for call in event.calls}
                self.by_id |= attempts
                reply = Reply(event.text, [*attempts.values()], event.usage, event.request_bytes)
                self.exchange.replies.append(reply)
            case events.ToolCall(ahead=True):
                attempt = Attempt(event.tool.name, dumps(event.arguments), event.arguments)
                self.exchange.ahead.append(self.by_id.setdefault(event.id, attempt))
            case events.Feedback():
                attempt = self.by_id[event.id]
                # A fault in one argument is the loop's own, such as an id that was guessed.
                is_valid = attempt.arguments is not None and not any(f.path for f in event.faults)
                attempt.outcome = "refused" if is_valid else "invalid"
                attempt.result = "\n".join(map(str, event.faults))
            case events.ApprovalNeeded():
                self.by_id[event.id].approved = True
            case events.ToolResult():
                attempt = self.by_id[event.id]
                attempt.outcome = "ok" if event.result.ok else "refused"
                attempt.result = summarise(event.result, omit=event.tool.omit)
            case events.Done():
                self.exchange.ended = event.reason

    def _attempt(self, call: Call) -> Attempt:
        arguments: Any = None
        if (tool := self.toolbox.get(call["name"])) and not call.get("cut"):
            with suppress(InvalidCall):
                arguments = tool.check(call["arguments"])
        return Attempt(call["name"], call["arguments"], arguments)
