"""What a host has worked out about a message before any model is asked."""

from collections.abc import Awaitable, Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field

from agentcore.events import ToolResult
from agentcore.history import AssistantMessage, Call, new_call_id
from agentcore.jsontext import dumps
from agentcore.tool import Arguments, Tool

MOST_READS = 3

Read = tuple[Tool, Arguments]


@dataclass(frozen=True, slots=True, kw_only=True)
class Lead:
    """Pass it to `Agent.run`. It saves requests and bytes, and gives nobody a new right."""

    read: Read | None = None
    """Run before the first request, unless it is no read, or needs approval."""
    then: Callable[[ToolResult], Awaitable[Read | None]] | None = None
    """Given each such read that succeeds, it may name the next."""
    likely: Sequence[str] = ()
    """The tools that the model may need. They are offered, with what supplies their ids."""
    chances: Mapping[str, float] = field(default_factory=dict)
    """The host's guesses at a tool, best first, each with its probability."""
    is_sure: bool = False
    """The message needs nothing else, so few other tools are offered."""
    unlikely: Set[str] = frozenset()
    """Tools that take no place in the offer. `find_tools` still finds them."""


def as_reply(tool: Tool, arguments: Arguments) -> AssistantMessage:
    """In the shape of a model's own call, so that the result is not taken for the user's words.

    It names no model, and so each wire format sends it as it does another model's reply.
    """
    call = Call(id=new_call_id(), name=tool.name, arguments=dumps(arguments), ahead=True)
    return AssistantMessage(role="assistant", text="", calls=[call])
