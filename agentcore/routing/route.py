"""What the router is given, and what it answers."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from enum import StrEnum
from typing import Any, NamedTuple

from agentcore.history import Message
from agentcore.tool import Arguments, Effect, Tool

LIKELY = 0.25
"""Below this confidence, no tool is named."""
SURE = 0.6
"""From this confidence, a route is worth acting on unasked."""


class Talk(StrEnum):
    """What people say that asks for no tool, on any site."""

    GREETING = "greeting"
    HELP = "help"
    THANKS = "thanks"
    YES = "yes"
    NO = "no"


class Step(NamedTuple):
    tool: Tool
    arguments: Arguments


@dataclass(frozen=True)
class Shown:
    """A result that the person can see: a card, or the record that their page is about."""

    tool: str
    arguments: Arguments
    data: Any
    is_visible: bool = True
    """A look-up is not, so "the second one" is never a row of it."""

    @classmethod
    def in_history(cls, messages: Sequence[Message]) -> list["Shown"]:
        """The calls that succeeded, a model's and the person's own, newest first."""
        return list(cls._oldest_first(messages))[::-1]

    @classmethod
    def _oldest_first(cls, messages: Sequence[Message]) -> Iterator["Shown"]:
        calls = {}
        for message in messages:
            if message["role"] == "assistant":
                calls = {call["id"]: call for call in message.get("calls", ())}
            elif message["role"] == "action" and message["ok"]:
                yield cls(message["name"], message["arguments"], _decoded(message["content"]))
            elif message["role"] == "result" and message["ok"] and message["id"] in calls:
                call = calls[message["id"]]
                given = _decoded(call["arguments"])
                arguments = given if isinstance(given, dict) else {}
                yield cls(call["name"], arguments, _decoded(message["content"]))


@dataclass(frozen=True)
class Scene:
    """What "it", "the second one" and "today" mean just now."""

    shown: Sequence[Shown] = ()
    """Newest first."""
    today: date = field(default_factory=date.today)
    asking: Step | None = None
    """A call that waits to be told which record it is about."""

    def showing(self, shown: Shown) -> "Scene":
        return replace(self, shown=[shown, *self.shown])


@dataclass(frozen=True)
class Route:
    tool: Tool | None = None
    """None for small talk, and for "none of these"."""
    confidence: float = 0
    """From 0 to 1: how likely it is that `tool`, or `talk`, is what was meant."""
    arguments: Arguments = field(default_factory=dict)
    """Those that the words and the scene give. They are not checked yet."""
    lookup: Step | None = None
    """A read whose result may hold an id that is missing, or do in place of a fruitless search."""
    is_assumed: bool = False
    """Its record is the one on screen, though no word pointed at that."""
    unread: Sequence[str] = ()
    """The words that neither ask for the tool nor went into an argument."""
    talk: Talk | None = None
    ranked: Sequence[tuple[Tool, float]] = ()
    """The likeliest tools, each with its probability."""

    @property
    def missing(self) -> list[str]:
        required = self.tool.schema.get("required", ()) if self.tool else ()
        return [name for name in required if name not in self.arguments]

    @property
    def is_sure(self) -> bool:
        return self.confidence >= SURE

    @property
    def is_sure_read(self) -> bool:
        """Whether it can be run as it is, before anybody is asked."""
        reads = self.tool is not None and self.tool.effect is Effect.READ
        return reads and self.is_sure and not self.missing


def _decoded(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
