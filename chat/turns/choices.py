"""Things by name, for a form whose API wants their ids."""

import asyncio
from typing import Any

import inflection

from agentcore.tool import Effect, Tool
from chat.display import forms, shapes
from chat.turns.turn import Turn


async def for_tool(turn: Turn, tool: Tool) -> dict[str, forms.Options]:
    """The choices for each argument that some list of the visitor's own can supply."""
    sources = {
        name: source
        for name, schema in forms.schema_of(tool).get("properties", {}).items()
        if (source := _source(turn, tool, name, shapes.plain(schema)))
    }
    results = await asyncio.gather(*(turn.run(source, {}) for source in sources.values()))
    return {
        name: options
        for name, result in zip(sources, results, strict=True)
        if result.ok and (options := _options(name, result.data)).pairs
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


def _options(name: str, data: Any) -> forms.Options:
    pairs = [
        (str(row[key]), shapes.name_of(row))
        for row in shapes.rows(data) or ()
        if isinstance(row, dict) and (key := name if name in row else "id") in row
    ]
    return forms.Options(pairs[:200], complete=len(pairs) <= 200 and not shapes.has_more(data))
