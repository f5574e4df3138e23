"""Where each id comes from, and what kind of record each tool shows, going by paths and hints."""

from collections.abc import Iterable
from dataclasses import dataclass

from agentcore import names
from agentcore.routing import values, wording
from agentcore.schemas import Schema, types_of
from agentcore.selection.results import result_fields
from agentcore.tool import Effect, Tool


@dataclass(frozen=True)
class Source:
    """`tool` shows records of this `kind`: as its rows or, if `is_part`, inside its one record."""

    kind: str
    tool: Tool
    is_part: bool = False


def kind_of(name: str) -> str:
    """`variants`, `variant_id` and `productVariant` are all one kind."""
    words = [word for word in names.words(name) if word not in ("id", "ids", "pk")]
    return "".join(wording.stems(words[-1:]))


class Sources:
    def __init__(self, tools: Iterable[Tool]) -> None:
        self.tools = {tool.name: tool for tool in tools}
        reads = [t for t in self.tools.values() if t.effect is Effect.READ and t.operation]
        self._reads = {_path(t): t for t in reads if t.operation and t.operation.method == "GET"}
        self._details = {
            listing.name: tool
            for path, tool in self._reads.items()
            if path.endswith("}") and (listing := self._reads.get(path.rpartition("/")[0]))
        }
        self._by_card = {
            tool.card: _last_noun(tool)
            for listing, detail in self._details.items()
            for tool in (self.tools[listing], detail)
            if tool.card
        }
        self._found: dict[str, dict[str, Source]] = {}

    def kind(self, tool: Tool) -> str:
        """What its result is, or is a list of. Tools that share a card show the same kind."""
        return self._by_card.get(tool.card or "") or _last_noun(tool)

    def detail(self, listing: Tool) -> Tool | None:
        """`GET /things/{id}`, for `GET /things`."""
        return self._details.get(listing.name)

    def listing(self, detail: Tool) -> Tool | None:
        return next((self.tools[name] for name, t in self._details.items() if t is detail), None)

    def opener(self, kind: str) -> Tool | None:
        """The read that shows one record of this kind."""
        return next((tool for tool in self._details.values() if self.kind(tool) == kind), None)

    def of(self, tool: Tool) -> dict[str, Source]:
        """For each argument that is an id."""
        if tool.name not in self._found:
            self._found[tool.name] = {
                name: source
                for name, field in values.fields(tool).items()
                if (source := self._source(tool, name, field))
            }
        return self._found[tool.name]

    def _source(self, tool: Tool, name: str, field: Schema) -> Source | None:
        above, in_path, _below = _path(tool).partition(f"/{{{name}}}")
        listing = self.tools.get(tool.hints.get("choices", {}).get(name, ""))
        if listing := listing or (self._reads.get(above) if in_path else None):
            return Source(self.kind(listing), listing)
        shape = field["items"] if isinstance(field.get("items"), dict) else field
        if "integer" not in types_of(shape) and shape.get("format") != "uuid":
            return None
        kind = kind_of(name) or _last_noun(tool)
        holder = self._reads.get(above.rpartition("/")[0]) if in_path else None
        if holder and name in result_fields(holder):
            return Source(kind, holder, is_part=True)
        for listing in self._reads.values():
            if _last_noun(listing) == kind and "{" not in _path(listing):
                return Source(kind, listing)
        for detail in self._details.values():
            if f"{names.words(name)[0]}s" in result_fields(detail):
                return Source(kind, detail, is_part=True)
        return None


def _path(tool: Tool) -> str:
    return tool.operation.path.rstrip("/") if tool.operation else ""


def _last_noun(tool: Tool) -> str:
    steps = [step for step in _path(tool).split("/") if step and "{" not in step]
    return kind_of(steps[-1]) if steps else ""
