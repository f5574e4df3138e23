"""Which of a tool's arguments are the ids of things that exist, and where to look each one up."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from agentcore.schemas import Schema, alternatives, types_of
from agentcore.selection.links import supplied_by
from agentcore.selection.terms import search_terms
from agentcore.selection.toolbox import Toolbox
from agentcore.tool import Effect, Tool

ID_WORDS = frozenset(search_terms("id ids uuid pk"))
_DEPTH = 3
_OF_A_QUANTITY = frozenset({"minimum", "maximum", "default", "enum"})


@dataclass(frozen=True, slots=True)
class Reference:
    path: tuple[str, ...]
    """The names that lead to it, through any lists."""
    nouns: frozenset[str]
    """The stems of what the API calls this kind of thing."""
    is_required: bool
    named: tuple[str, ...]
    """Words of its hint and description, which may name the tool that supplies it."""


_references: WeakKeyDictionary[Tool, list[Reference]] = WeakKeyDictionary()


def references(tool: Tool) -> list[Reference]:
    """The arguments that look like ids. One that nothing supplies is likely a plain number."""
    if tool not in _references:
        _references[tool] = list(_within(tool, tool.schema, ()))
    return _references[tool]


def suppliers(toolbox: Toolbox, reference: Reference) -> list[Tool]:
    """The look-ups whose results hold such ids, the best first."""
    if named := [toolbox[name] for name in reference.named if name in toolbox]:
        return named
    worth = {
        tool: quality
        for tool in toolbox.listed
        if (quality := max((supplied_by(tool).get(n, 0) for n in reference.nouns), default=0))
        and tool.effect is Effect.READ
        and not any(own.nouns & reference.nouns and own.is_required for own in references(tool))
    }
    return sorted(worth, key=lambda tool: (-worth[tool], not tool.pinned))


def _within(tool: Tool, schema: Schema, path: tuple[str, ...]) -> Iterator[Reference]:
    defs = tool.schema.get("$defs", {})
    for shape in _opened(schema, defs) if len(path) < _DEPTH else ():
        for name, field in shape.get("properties", {}).items():
            shapes = _opened(field, defs)
            if any("properties" in each for each in shapes):
                yield from _within(tool, field, (*path, name))
                continue
            hinted = None if path else tool.hints.get("choices", {}).get(name)
            if nouns := _nouns(tool, (*path, name), shapes, is_hinted=bool(hinted)):
                said = re.findall(r"\w+_\w+", field.get("description", ""))
                is_required = (*path, name)[0] in tool.schema.get("required", ())
                named = (hinted,) if hinted else tuple(said)
                yield Reference((*path, name), nouns, is_required, named)


def _opened(schema: Schema, defs: Mapping[str, Schema]) -> list[Schema]:
    shapes = alternatives(schema, defs)
    return [inner for shape in shapes for inner in alternatives(shape.get("items", shape), defs)]


def _nouns(
    tool: Tool, path: tuple[str, ...], shapes: list[Schema], *, is_hinted: bool
) -> frozenset[str]:
    terms = search_terms(path[-1])
    own = [term for term in terms if term not in ID_WORDS][-1:]
    if any("enum" in shape for shape in shapes):
        return frozenset()
    address = tool.operation.path if tool.operation else ""
    if len(path) == 1 and f"{{{path[0]}}}" in address:
        collection = re.sub(r"\{[^}]*\}", "", address.partition(f"{{{path[0]}}}")[0])
        return frozenset(own + search_terms(collection)[-1:])
    if is_hinted or not ID_WORDS.isdisjoint(terms[-1:]):
        return frozenset(own or search_terms(" ".join(path[:-1]))[-1:])
    # Django REST framework names a foreign key for its model, and gives it no bounds.
    is_key = any(
        shape.get("format") == "uuid"
        or ("integer" in types_of(shape) and _OF_A_QUANTITY.isdisjoint(shape))
        for shape in shapes
    )
    return frozenset(own if is_key else ())
