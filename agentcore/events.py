"""What a turn yields. Match on the class, or on `type`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal

from agentcore.errors import Fault
from agentcore.history import AssistantMessage, Call
from agentcore.tool import Arguments, Result, Tool


@dataclass(frozen=True, slots=True)
class Usage:
    """The tokens of one model request."""

    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    """The part of the input that the provider's prompt cache served."""
    estimated: bool = False
    """The provider reported nothing, so these come from the sizes of request and reply."""
    cache_write_tokens: int = 0
    """The part of the input that the provider charged to put in its cache."""

    @property
    def total(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def uncached_tokens(self) -> int:
        """The input to be priced in full. Writing to Claude's cache costs a quarter more."""
        return max(self.input_tokens - self.cached_tokens, 0) + self.cache_write_tokens // 4

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cached_tokens + other.cached_tokens,
            self.estimated or other.estimated,
            self.cache_write_tokens + other.cache_write_tokens,
        )


@dataclass(frozen=True, slots=True)
class Offered:
    """The tools that the model sees from now on, in order, each with the reason."""

    type: ClassVar = "offered"
    tools: Mapping[str, str]
    """Name to `all`, `pinned`, `match`, `later`, `earlier` or `found`."""
    query: str | None = None
    """What the model asked `find_tools` for, if that is the cause."""


@dataclass(frozen=True, slots=True)
class Text:
    type: ClassVar = "text"
    delta: str


@dataclass(frozen=True, slots=True)
class Retrying:
    """The model is being asked again. Drop any `Text` since the last `Replied`."""

    type: ClassVar = "retrying"
    reason: str


@dataclass(frozen=True, slots=True)
class Replied:
    """One model request has ended."""

    type: ClassVar = "replied"
    message: AssistantMessage
    usage: Usage
    request_bytes: int
    seconds: float
    cut: bool = False
    """It stopped at its length limit."""

    @property
    def model(self) -> str:
        return self.message.get("model", "")

    @property
    def text(self) -> str:
        return self.message["text"]

    @property
    def calls(self) -> list[Call]:
        return self.message.get("calls", [])


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A checked call is about to run."""

    type: ClassVar = "tool_call"
    id: str
    tool: Tool
    arguments: Arguments
    ahead: bool = False
    """It is a `Lead`'s read, and not the model's."""


@dataclass(frozen=True, slots=True)
class ToolResult:
    """A call's whole result. The model gets a bounded copy."""

    type: ClassVar = "tool_result"
    id: str
    tool: Tool
    arguments: Arguments
    result: Result
    seconds: float
    ahead: bool = False


@dataclass(frozen=True, slots=True)
class Feedback:
    """A call was not run, and the model is told why: its tool, its arguments or its preview."""

    type: ClassVar = "feedback"
    id: str
    name: str
    faults: tuple[Fault, ...]


@dataclass(frozen=True, slots=True)
class ApprovalNeeded:
    """A call waits for a person. Give the verdict to `Agent.resume`, under this `id`."""

    type: ClassVar = "approval"
    id: str
    tool: Tool
    arguments: Arguments
    preview: Result | None = None
    """The successful result of the tool's preview, if it has one."""


Reason = Literal["answered", "approval", "steps", "time", "tokens", "length"]


@dataclass(frozen=True, slots=True)
class Done:
    """The last event of a turn that did not raise.

    The model has `answered`, calls wait for `approval`, the reply was cut at its `length` limit,
    or the turn ran out of `steps`, `time` or `tokens`.
    """

    type: ClassVar = "done"
    reason: Reason
    text: str = ""
    """The model's last words in this turn."""


Event = (
    Offered | Text | Retrying | Replied | ToolCall | ToolResult | Feedback | ApprovalNeeded | Done
)
