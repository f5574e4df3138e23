"""What a result holds, going by its schema or, where there is none, by a real one."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from agentcore.names import MAX_NAME
from agentcore.schemas import DEFS, Schema, alternatives, types_of
from agentcore.selection.references import (
    ID_WORDS,
    KEY_WORDS,
    Nouns,
    kinds_in,
    names_a_kind,
    opened,
)
from agentcore.selection.terms import name_terms
from agentcore.tool import Tool

_DEPTH, _FIELDS, _SHAPES = 4, 100, 8
_NESTING = frozenset({"$ref", "anyOf", "items", "properties"})
_ROWS = frozenset({"items", "data", "results", "edges", "node", "nodes"})


@dataclass(frozen=True, slots=True)
class Held:
    """One name of something whose id is in a result."""

    called: Nouns
    is_main: bool
    """It is what was asked for, and no part of that."""
    is_whole: bool = True
    """If not, there is only its id."""


def held(returns: Schema) -> set[Held]:
    """Each thing with an id, by its field's name, its schema's name and its `type`."""
    defs = returns.get("$defs", {})
    found: set[Held] = set()
    seen: set[tuple[int, str, bool]] = set()
    queue = [(returns, "", True, _DEPTH)]
    for node, field, is_main, depth in queue:
        if (id(node), field, is_main) in seen:
            continue
        seen.add((id(node), field, is_main))
        for title, shape in islice(_titled(node, defs), _SHAPES):
            if isinstance(shape.get("items"), dict):
                queue.append((shape["items"], field, is_main, depth))
            # At the top, a `code` is that of the answer.
            if is_record := _has(shape, ID_WORDS if node is returns else KEY_WORDS):
                types = ((kind,) for kind in kinds_in(shape, defs))
                called = (name_terms(field)[-1:], name_terms(title), *types)
                found.update(Held(each, is_main) for each in called)
            # An object with no id, such as a page of results, only wraps what it holds.
            wraps = is_main and not is_record
            fields = shape.get("properties", {}) if is_main else {}
            rows = _payload(fields)
            for name, inner in islice(fields.items(), _FIELDS):
                if len(terms := name_terms(name)) > 1 and terms[-1] in ID_WORDS:
                    found.add(Held(terms[-2:-1], wraps, is_whole=False))
                elif depth and not _NESTING.isdisjoint(inner):
                    called_so = field if name in _ROWS else name
                    queue.append((inner, called_so, wraps and name in rows, depth - 1))
    return found


def has_rows(returns: Schema) -> bool:
    """Whether it is a list, or a page that wraps one."""
    defs = returns.get("$defs", {})
    shapes = alternatives(returns, defs)
    for _ in range(2):
        pages = (each for each in shapes if not _has(each, ID_WORDS))
        fields = [
            field for page in pages for field in _payload(page.get("properties", {})).values()
        ]
        shapes = shapes + [inner for field in fields for inner in alternatives(field, defs)]
        if any("array" in types_of(shape) for shape in shapes):
            return True
    return False


def schema_of(data: Any, field: str = "", depth: int = 2 * _DEPTH) -> Schema:
    """The shape of a real result. Of its values, only the kinds that a `type` names are in it."""
    if isinstance(data, list) and depth:
        rows = [schema_of(row, field, depth - 1) for row in data[:_SHAPES]]
        return {"type": "array", "items": {"anyOf": rows}}
    if isinstance(data, dict) and depth:
        fields = ((str(name)[:MAX_NAME], inner) for name, inner in islice(data.items(), _FIELDS))
        return {"properties": {name: schema_of(inner, name, depth - 1) for name, inner in fields}}
    return {"enum": [data[:MAX_NAME]]} if isinstance(data, str) and names_a_kind(field) else {}


def result_fields(tool: Tool) -> dict[str, list[Schema]]:
    """The fields of a result, two levels deep, each with the shapes that it or its items take."""
    schema = tool.load_returns() or {}
    defs = schema.get("$defs", {})

    def fields(shapes: Iterable[Schema]) -> dict[str, list[Schema]]:
        named = (pair for shape in shapes for pair in shape.get("properties", {}).items())
        return {name: opened(field, defs)[:_SHAPES] for name, field in islice(named, _FIELDS)}

    top = fields(opened(schema, defs)[:_SHAPES])
    return top | fields(shape for shapes in top.values() for shape in shapes) | top


def _titled(node: Schema, defs: Mapping[str, Schema]) -> Iterator[tuple[str, Schema]]:
    """The shapes that a value takes, each with the name that the document has for it."""
    queue, seen = [("", node)], set()
    for title, each in queue:
        if (name := each.get("$ref", "").removeprefix(DEFS)) and name not in seen:
            seen.add(name)
            queue.append((name, defs[name]))
        queue += [(title, branch) for branch in each.get("anyOf", ())]
        if "properties" in each or "items" in each:
            yield title or each.get("title", ""), each


def _payload(fields: Mapping[str, Schema]) -> Mapping[str, Schema]:
    """Without what comes beside the `data` of an envelope, such as `errors` and `included`."""
    return {name: field for name, field in fields.items() if name in _ROWS} or fields


def _has(shape: Schema, keys: frozenset[str]) -> bool:
    return any(
        len(terms := name_terms(name)) == 1 and terms[0] in keys and "$ref" not in field
        for name, field in shape.get("properties", {}).items()
    )
