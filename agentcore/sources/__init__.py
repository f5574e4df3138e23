"""Where tools come from: OpenAPI, Python, MCP servers and scripts."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from agentcore.errors import SourceError
from agentcore.names import MAX_DESCRIPTION, clip, nearest, tool_name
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


def hinted(hints: Mapping[str, Any], omit: Iterable[str] = (), prefix: str = "") -> dict[str, Any]:
    """The fields of a `Tool` that `x-agent` style hints set."""
    fields: dict[str, Any] = {
        "hints": hints,
        "pinned": hints.get("pinned") is True,
        "listed": hints.get("listed") is not False,
        "examples": _texts(hints.get("examples")),
        "omit": frozenset((*omit, *_texts(hints.get("omit")))),
        "secret": frozenset(_texts(hints.get("secret"))),
        "reveal": frozenset(_texts(hints.get("reveal"))),
    }
    for key in ("card", "text", "title", "group", "description"):
        if hints.get(key):
            fields[key] = clip(str(hints[key]), MAX_DESCRIPTION)
    if hints.get("preview"):
        fields["preview"] = tool_name(f"{prefix}{hints['preview']}")
    if "effect" in hints:
        try:
            fields["effect"] = Effect(hints["effect"])
        except ValueError:
            known = ", ".join([*Effect, HIDDEN])
            raise SourceError(f"Its effect is {hints['effect']!r}. Use one of: {known}.") from None
    return fields


def check_overrides(given: Iterable[str], known: Collection[str]) -> None:
    """A misspelt name would silently leave a tool exposed, or free of approval."""
    for name in given:
        if name not in known:
            near = ", ".join(nearest(name, known))
            raise SourceError(f"There is no {name} to override. The nearest names: {near}.")


def _texts(value: Any) -> tuple[str, ...]:
    if not value:
        return ()
    return tuple(map(str, value if isinstance(value, list | tuple) else [value]))
