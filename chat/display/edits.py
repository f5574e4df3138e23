"""A form that begins with a record's values, and what the person changed in it."""

from collections.abc import Iterable
from typing import Any

from agentcore import Arguments, Tool
from chat.core import uploads
from chat.display import shapes, submissions
from chat.display.references import Known
from chat.display.shapes import Schema

WAS = "was:"
"""Begins the name of a hidden field, which holds what its namesake began with."""


def current(tool: Tool, known: Known) -> Arguments:
    """The record's values, as the call would take them."""
    if not tool.hints.get("record"):
        return {}
    record, subjects = known.now(tool), known.subjects
    return {
        name: known.ids(name, record[name])
        for name in tool.inputs.get("properties", {})
        if name in record and name not in subjects
        if not uploads.is_file(shapes.field(tool.inputs, name))
    }


def read(tool: Tool, fields: Iterable[tuple[str, str]]) -> Arguments:
    """A form's fields as arguments. What was emptied is cleared, and a PATCH has only changes."""
    fields = list(fields)
    began = [(name.removeprefix(WAS), text) for name, text in fields if name.startswith(WAS)]
    was = submissions.nest(began, tool.inputs)
    given = submissions.nest((each for each in fields if not each[0].startswith(WAS)), tool.inputs)
    cleared = {name: _empty(shapes.field(tool.inputs, name)) for name in was if name not in given}
    if tool.operation and tool.operation.method == "PATCH":
        given = {k: v for k, v in given.items() if _comparable(v) != _comparable(was.get(k))}
    return given | cleared


def changes_nothing(tool: Tool, fields: Iterable[tuple[str, str]], arguments: Arguments) -> bool:
    path = tool.operation.path if tool.operation else ""
    began_filled = any(name.startswith(WAS) for name, _text in fields)
    return began_filled and all(f"{{{name}}}" in path for name in arguments)


def _empty(schema: Schema) -> Any:
    kind = shapes.kind(schema)
    if kind == "array":
        return []
    return "" if kind == "string" and "null" not in schema.get("type", ()) else None


def _comparable(value: Any) -> Any:
    # A browser gives each line ending as one character, whichever it was given.
    return value.replace("\r\n", "\n") if isinstance(value, str) else value
