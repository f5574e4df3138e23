"""Things by name, for a form whose API wants their ids."""

import asyncio
from typing import Any

import inflection

from agentcore import Effect, Result, Tool
from chat.display import forms, shapes
from chat.turns.turn import Turn

MOST = 200


async def for_tool(turn: Turn, tool: Tool) -> dict[str, forms.Options]:
    """The choices for each argument that some list of the visitor's own can supply."""
    lists = sources(turn, tool)
    results = await asyncio.gather(*(_look_up(turn, source) for source in lists.values()))
    return {
        name: options
        for (name, source), result in zip(lists.items(), results, strict=True)
        if result.ok and (options := _options(name, source, result.data)).pairs
    }


async def _look_up(turn: Turn, source: Tool) -> Result:
    with turn.trace.timing("call", source.name, effect="read", for_form=True) as span:
        return span.answer(await turn.send(source, {}))


def sources(turn: Turn, tool: Tool) -> dict[str, Tool]:
    return {
        name: source
        for name, schema in tool.inputs.get("properties", {}).items()
        if (source := _source(turn, tool, name, shapes.plain(schema)))
    }


def _source(turn: Turn, tool: Tool, name: str, schema: dict[str, Any]) -> Tool | None:
    assert tool.operation
    if named := tool.hints.get("choices", {}).get(name):
        source = turn.tools.get(named)
    elif f"{{{name}}}" in tool.operation.path:
        collection = tool.operation.path.partition(f"{{{name}}}")[0].rstrip("/")
        source = next((each for each in turn.tools if shapes.reads(each) == collection), None)
    elif shapes.kind(schema) == "integer" or schema.get("format") == "uuid":
        source = turn.tools.get(f"{inflection.pluralize(name.removesuffix('_id'))}_list")
    else:
        return None
    usable = source and source.effect is Effect.READ and not source.schema.get("required")
    return source if usable else None


def _options(name: str, source: Tool, data: Any) -> forms.Options:
    pairs = [
        (str(row[key]), shapes.name_of(row))
        for row in shapes.rows(data) or ()
        if isinstance(row, dict) and (key := name if name in row else "id") in row
    ]
    return forms.Options(
        pairs[:MOST],
        complete=len(pairs) <= MOST and not shapes.has_more(data),
        noun=shapes.noun(shapes.reads(source) or ""),
    )
