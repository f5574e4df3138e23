"""A form's flat fields as nested arguments. `Tool.check` then gives the values their types."""

from collections.abc import Iterable, Iterator
from typing import Any

from agentcore import HIDDEN, dumps
from chat.core import decimals
from chat.display import moments, shapes
from chat.display.shapes import Schema

_VALUES = object()
DEPTH = 12
SEARCH = "find:"
"""Begins the name of a form's search box, which narrows down the choices of an argument."""


def without_searches(
    fields: Iterable[tuple[str, str]],
) -> tuple[list[tuple[str, str]], dict[str, str]]:
    """The fields that are arguments, and the words that were sought for each argument."""
    fields = list(fields)
    typed = ((name, text) for name, text in fields if name.startswith(SEARCH) and text.strip())
    sought = {name.removeprefix(SEARCH): text for name, text in typed}
    return [each for each in fields if not each[0].startswith(SEARCH)], sought


def nest(fields: Iterable[tuple[str, Any]], schema: Schema | None = None) -> dict[str, Any]:
    """`lines.0.id=3` becomes `{"lines": [{"id": "3"}]}`. Empty fields and rows are left out."""
    schema = schema or {}
    tree: dict[Any, Any] = {}
    for name, value in fields:
        if value is None or (isinstance(value, str) and not value.strip()):
            continue
        node = tree
        whole = name in schema.get("properties", {})
        for part in [name] if whole else name.split(".", DEPTH):
            node = node.setdefault(part, {})
        node.setdefault(_VALUES, []).append(value)
    return {key: _shape(node, shapes.field(schema, key)) for key, node in tree.items()}


def emptied(fields: Iterable[tuple[str, str]], schema: Schema) -> dict[str, str]:
    """The text fields that `nest` leaves out for being empty."""
    blank = (name for name, value in fields if not value.strip())
    return {name: "" for name in blank if shapes.kind(shapes.field(schema, name)) == "string"}


def flatten(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    """Arguments as the fields that `nest` reads."""
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from flatten(inner, f"{name}.{key}" if name else str(key))
    elif value not in (None, HIDDEN):
        yield name, value if isinstance(value, str) else dumps(value)


def _shape(node: dict[Any, Any], schema: Schema) -> Any:
    kind = shapes.kind(schema)
    if values := node.get(_VALUES):
        if schema.get("format") == "decimal" and isinstance(values[-1], str):
            return decimals.read(values[-1])
        if schema.get("format") == "date-time" and isinstance(values[-1], str):
            return moments.read(values[-1])
        written_as_json = str(values[0]).lstrip().startswith("[")
        return values if kind == "array" and not written_as_json else values[-1]
    if kind != "object" and all(key.isdecimal() for key in node):
        items = shapes.plain(schema.get("items"))
        return [_shape(node[key], items) for key in sorted(node, key=int)]
    return {key: _shape(child, shapes.field(schema, key)) for key, child in node.items()}
