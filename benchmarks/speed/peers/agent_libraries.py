"""openai-agents and pydantic-ai, on Chat Completions and with tracing off."""

import asyncio
import json
import os
from typing import Any

import agents
import pydantic_ai
from openai import AsyncOpenAI
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from benchmarks.speed import streamed_turn as turn
from benchmarks.speed.worker import Work


def offer() -> dict[str, Work]:
    agents.set_tracing_disabled(True)
    loop = asyncio.Runner()
    client = AsyncOpenAI(base_url=os.environ["OPENAI_BASE_URL"], api_key="scripted")
    first, second = _openai_agent(client), _pydantic_agent(client)

    async def run_first() -> None:
        events = agents.Runner.run_streamed(first, turn.QUESTION).stream_events()
        raw = [each.data async for each in events if each.type == "raw_response_event"]
        words = [each.delta for each in raw if each.type == "response.output_text.delta"]
        assert "".join(words) == turn.ANSWER

    async def run_second() -> None:
        async with second.run_stream(turn.QUESTION) as result:
            words = [each async for each in result.stream_text(delta=True, debounce_by=None)]
        assert "".join(words) == turn.ANSWER

    return {
        "openai-agents": Work(lambda _: loop.run(run_first())),
        "pydantic-ai": Work(lambda _: loop.run(run_second())),
    }


def _openai_agent(client: AsyncOpenAI) -> Any:
    async def run(_context: object, _arguments: str) -> str:
        return json.dumps(turn.RESULT)

    tools = [
        agents.FunctionTool(
            each["name"], each["description"], each["schema"], run, strict_json_schema=False
        )
        for each in turn.TOOLS
    ]
    model = agents.OpenAIChatCompletionsModel("scripted", client)
    return agents.Agent(name="Clerk", model=model, tools=tools)


def _pydantic_agent(client: AsyncOpenAI) -> Any:
    async def run(**_arguments: object) -> object:
        return turn.RESULT

    tools = [
        pydantic_ai.Tool.from_schema(run, each["name"], each["description"], each["schema"])
        for each in turn.TOOLS
    ]
    model = OpenAIChatModel("scripted", provider=OpenAIProvider(openai_client=client))
    return pydantic_ai.Agent(model, tools=tools)
