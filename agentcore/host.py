"""Where a program takes part in the loop, and the limits that it sets."""

from dataclasses import dataclass

from agentcore.events import Usage
from agentcore.http import Sender
from agentcore.summary import RESULT_BYTES
from agentcore.tool import Arguments, Effect, Result, Tool


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    steps: int = 12
    """Model requests in a turn. The last one may call no tool, so that the user gets an answer."""
    retries: int = 3
    """Replies with invalid calls that the model may correct in a turn."""
    seconds: float = 180
    """A turn's time. A write under way finishes all the same."""
    tokens: int = 200_000
    """A turn's tokens, in and out."""
    calls: int = 20
    """Calls in one reply."""
    tools: int = 12
    """Matches offered, besides the pinned tools. A toolbox no larger is offered whole."""
    tool_bytes: int = 9_000
    """The size of the offered tools. Past it, the weaker matches are brief, and then left out."""
    tool_growth: float = 1.5
    """How many times that size an offer may reach before tools from earlier turns leave it."""
    result_bytes: int = RESULT_BYTES
    """The model's copy of one result."""
    turns: int = 20
    """The latest turns that the model sees."""
    history_bytes: int = 48_000
    """The size of those turns. Past it, old results are left out, and then old turns."""
    older_bytes: int = 48_000
    """The size of the turns before the last two. Past it, their results are left out."""
    ahead_rows: int = 8
    """The rows that the model gets of a search that was read ahead. It can ask for the rest."""


class Host:
    """The program around the loop. Subclass it and override what you need.

    An exception from `before_request` or `after_request` ends the turn and reaches the caller of
    `Agent.run`. One from `call` becomes a failed result.
    """

    def __init__(self, send: Sender | None = None) -> None:
        self.send = send

    async def call(self, tool: Tool, arguments: Arguments) -> Result:
        """Run a checked call, or a preview."""
        return tool.masked(await tool.run(arguments, self.send, {}), arguments)

    def needs_approval(self, tool: Tool) -> bool:
        return tool.effect is Effect.CONFIRM

    async def picture(self, name: str) -> str | None:
        """The URL of a picture that `Agent.run` was given, or None if it is gone.

        Override it to keep pictures elsewhere, and only their names in the history.
        """
        return name

    async def before_request(self, tokens: int) -> None:
        """Called with an estimate of a model request's input tokens. Raise to refuse it."""

    async def after_request(self, usage: Usage) -> None:
        """Called once for each `before_request` that passed, also after a failure or a cancel."""
