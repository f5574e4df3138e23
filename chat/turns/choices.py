"""Things by name, for a form whose API wants their ids."""

from typing import Any

import inflection

from agentcore import Effect, Tool
from chat.display import shapes
from chat.turns.turn import Turn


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
