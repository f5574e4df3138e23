"""Every word that the chat can take from a tool and show, for a site's translators."""

from collections.abc import Iterator
from typing import Any

from django.utils import translation

from agentcore import Tool
from chat.display import shapes


def of(tool: Tool) -> set[str]:
    """The title and approval button, the form's labels and help, and a drawn result's labels."""
    with translation.override(None):
        words = {tool.title, tool.hints.get("approve", "")}
        words.update(_within(tool.inputs, in_form=True))
        if not tool.card:
            words.update(_within(tool.returns, in_form=False))
        path = tool.operation.path if tool.operation else ""
        words.add(shapes.noun(path.partition("{")[0]) if "{" in path else "")
    return words - {""}


def _within(schema: Any, in_form: bool) -> Iterator[str]:
    schema = shapes.plain(schema)
    yield from (shapes.label(each) for each in schema.get("enum", ()) if str(each).islower())
    for name in schema.get("properties", {}):
        part = shapes.field(schema, name)
        yield shapes.label(name, part)
        yield shapes.advice(part) if in_form else ""
        yield from _within(part, in_form)
    if "items" in schema:
        yield from _within(schema["items"], in_form)
