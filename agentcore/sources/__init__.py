"""Where tools come from: OpenAPI, Python, MCP servers and scripts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from agentcore.errors import SourceError
from agentcore.tool import Effect, Tool

HIDDEN = "hidden"


@dataclass(frozen=True, slots=True)
class Skipped:
    operation: str
    reason: str


class Tools(list[Tool]):
    """A source's tools, and what it has that did not become one."""

    def __init__(self, tools: Iterable[Tool] = ()) -> None:
        super().__init__(tools)
        self.skipped: list[Skipped] = []


def hinted(hints: Mapping[str, Any], omit: Iterable[str] = ()) -> dict[str, Any]:
    """The fields of a `Tool` that `x-agent` style hints set."""
    fields: dict[str, Any] = {
        "hints": hints,
        "pinned": hints.get("pinned") is True,
        "examples": _texts(hints.get("examples")),
        "omit": frozenset((*omit, *_texts(hints.get("omit")))),
    }
    for key in ("preview", "card", "text", "title", "group", "description"):
        if hints.get(key):
            fields[key] = str(hints[key])
    if "effect" in hints:
        try:
            fields["effect"] = Effect(hints["effect"])
        except ValueError:
            known = ", ".join([*Effect, HIDDEN])
            raise SourceError(f"Its effect is {hints['effect']!r}. Use one of: {known}.") from None
    return fields


def _texts(value: Any) -> tuple[str, ...]:
    return tuple(map(str, value if isinstance(value, list | tuple) else [value] if value else []))
