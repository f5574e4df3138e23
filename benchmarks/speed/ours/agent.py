"""Our side of the `turn` and `conversion` sections."""

import asyncio
import json
from pathlib import Path
from typing import Any

from agentcore import Agent, Effect, Limits, Model, Result, Text, Tool, Toolbox, from_openapi, names
from benchmarks.speed import streamed_turn as turn
from benchmarks.speed.worker import Work


def offer(documents: list[str]) -> dict[str, Work]:
    if documents:
        return {path: _conversion(Path(path).read_bytes()) for path in documents}
    loop, model = asyncio.Runner(), Model.from_env()
    toolbox = Toolbox([_tool(**each) for each in turn.TOOLS])
    # By default only the best matches would be sent, which is less work than the peers do.
    all_tools = Limits(tool_bytes=100_000)

    async def run() -> None:
        events = Agent(model, toolbox, limits=all_tools).run(turn.QUESTION)
        assert "".join([e.delta async for e in events if isinstance(e, Text)]) == turn.ANSWER

    return {"turn": Work(lambda _: loop.run(run()))}


def listed(path: str) -> list[tuple[str, Any]]:
    return _convert(json.loads(Path(path).read_bytes()))


def _conversion(text: bytes) -> Work:
    def parse_afresh() -> Any:
        # What one conversion has remembered must not serve the next.
        names.prose.cache_clear()
        names.argument_name.cache_clear()
        return json.loads(text)

    return Work(_convert, parse_afresh)


def _convert(document: dict[str, Any]) -> list[tuple[str, Any]]:
    tools = from_openapi(document, base_url="http://127.0.0.1")
    return [(tool.description, tool.parameters) for tool in tools]


def _tool(name: str, description: str, schema: dict[str, Any]) -> Tool:
    async def run(*_: object) -> Result:
        return Result(ok=True, data=turn.RESULT)

    return Tool(
        name=name, description=description, run=run, load_schema=lambda: schema, effect=Effect.READ
    )
