"""A whole turn as one value. It stands outside the loop, and only reads its events."""

from __future__ import annotations

from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Generic, TypeVar

from agentcore.errors import InvalidCall, InvalidOutput, Unfinished
from agentcore.events import (
    ApprovalNeeded,
    Done,
    Event,
    Feedback,
    Reason,
    Replied,
    ToolResult,
    Usage,
)
from agentcore.history import AssistantMessage, History
from agentcore.jsontext import dumps

if TYPE_CHECKING:
    from agentcore.output import OutputTool

T = TypeVar("T")


@dataclass(repr=False)
class Answer(Generic[T]):
    """What `Agent.ask` gives. Printed, it is its `text`."""

    events: list[Event] = field(default_factory=list)
    _found: list[T] = field(default_factory=list)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Answer {self.reason}: {self._found[0] if self._found else self.text!r}>"

    @property
    def output(self) -> T:
        """The validated value, or with no type the words. Raises `Unfinished` if there is none."""
        if not self._found:
            raise Unfinished(self.reason)
        return self._found[0]

    @property
    def text(self) -> str:
        """The model's last words."""
        return self._done.text

    @property
    def reason(self) -> Reason:
        return self._done.reason

    @property
    def usage(self) -> Usage:
        return sum((event.usage for event in self.events if isinstance(event, Replied)), Usage())

    @property
    def results(self) -> list[ToolResult]:
        return [event for event in self.events if isinstance(event, ToolResult)]

    @property
    def approvals(self) -> list[ApprovalNeeded]:
        """The calls that came to wait for a person."""
        return [event for event in self.events if isinstance(event, ApprovalNeeded)]

    @property
    def _done(self) -> Done:
        return next(event for event in reversed(self.events) if isinstance(event, Done))


async def in_words(turn: AsyncGenerator[Event]) -> Answer[str]:
    async with aclosing(turn):
        answer = Answer[str]([event async for event in turn])
    if answer.reason == "answered":
        answer._found.append(answer.text)
    return answer


async def typed(
    turn: AsyncGenerator[Event],
    tool: OutputTool,
    history: History,
    run: Callable[[str], AsyncGenerator[Event]],
    retries: int,
) -> Answer[T]:
    """The loop sends a faulty call of `tool` back. A reply without the call is sent back here."""
    answer, faults = Answer[T](), list[InvalidCall]()
    while True:
        async with aclosing(turn):
            async for event in turn:
                answer.events.append(event)
                if isinstance(event, Feedback) and event.name == tool.name:
                    faults.append(InvalidCall(event.faults))
                elif isinstance(event, ToolResult) and event.tool is tool and _is_alone(answer):
                    answer._found.append(tool.value_of(event.arguments))
                    # With the model's answer in the history, the loop has nothing left to ask.
                    words = dumps(event.arguments)
                    await history.add(AssistantMessage(role="assistant", text=words))
        if not answer._found and answer.reason == "answered":
            try:
                answer._found.append(tool.value_of(tool.written_in(answer.text)))
            except InvalidCall as fault:
                faults.append(fault)
        if not answer._found and len(faults) > retries:
            raise InvalidOutput(faults[retries].faults)
        if answer._found or answer.reason != "answered":
            return answer
        turn = run(f"{faults[-1]}\nGive the answer by calling {tool.name}.")


def _is_alone(answer: Answer[T]) -> bool:
    """An answer that came beside other calls was written without their results."""
    replies = (event for event in reversed(answer.events) if isinstance(event, Replied))
    return next((len(reply.calls) == 1 for reply in replies), False)
