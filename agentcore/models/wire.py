"""What the wire formats have in common."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from agentcore.events import Usage
from agentcore.history import AssistantMessage, Call, ResultMessage, UserMessage
from agentcore.jsontext import dumps
from agentcore.models.dialects import Dialect
from agentcore.repair import parse
from agentcore.tool import Tool

Said = UserMessage | AssistantMessage | ResultMessage

DONE: dict[str, Any] = {}
"""The last chunk of a stream that closed with `[DONE]`."""


@dataclass(frozen=True, slots=True)
class Prompt:
    """One request, in no provider's format. Each call in `messages` is followed by its result."""

    instructions: str
    messages: Sequence[Said]
    tools: Sequence[Tool] = ()
    may_call: bool = True


@dataclass(slots=True)
class Reply:
    """A reply as far as it has been read."""

    text: list[str] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    echo: dict[str, Any] = field(default_factory=dict)
    usage: Usage | None = None
    finished: bool = False
    cut: bool = False
    """It stopped at its length limit."""
    reason: str = ""
    """The provider's own word for why it ended."""
    length: int = 0
    """The characters that the model has written: words, reasoning and calls."""
    is_thinking: bool = False
    """The provider has said that the model is reasoning, which it may do out of sight."""
    request: dict[str, Any] = field(default_factory=dict, compare=False, repr=False)
    """The body that it answers."""


class Wire(Protocol):
    """A wire format, as a module of pure functions."""

    PATH: str

    def body(
        self, prompt: Prompt, model: str, dialect: Dialect, max_tokens: int
    ) -> dict[str, Any]: ...

    def read(self, chunk: dict[str, Any], reply: Reply, slots: dict[Any, Any]) -> str:
        """Add a streamed chunk to `reply`, and return its text. `slots` is scratch space.

        What the model wrote besides that text is added to `reply.length`.
        """


def sendable_arguments(call: Call) -> str:
    """Providers refuse a history that holds a malformed call, even their own."""
    try:
        value = parse(call["arguments"])
    except ValueError:
        return "{}"
    return dumps(value) if isinstance(value, dict) else "{}"
