"""Which tools a model is shown. Their order holds through a conversation, for prompt caches."""

import asyncio
from collections.abc import Iterable
from weakref import WeakKeyDictionary

from agentcore.history import History
from agentcore.host import Limits
from agentcore.jsontext import size
from agentcore.models.dialects import MAX_TOOLS
from agentcore.names import FIND_TOOLS, clip
from agentcore.selection.toolbox import Toolbox
from agentcore.tool import Effect, Result, Tool

FOUND = 6

# An offer may grow by half before tools from earlier turns leave it.
_SLACK = 1.5
_sizes: WeakKeyDictionary[Tool, int] = WeakKeyDictionary()


async def _answered_by_the_loop(*_: object) -> Result:
    raise TypeError(f"{FIND_TOOLS} changes a conversation, so only the agent can answer it.")


FIND = Tool(
    name=FIND_TOOLS,
    description="Get more tools. Use it before you say that something cannot be done.",
    run=_answered_by_the_loop,
    effect=Effect.READ,
    load_schema=lambda: {
        "type": "object",
        "properties": {"query": {"type": "string", "description": "The task, in English."}},
        "required": ["query"],
    },
)


async def choose(toolbox: Toolbox, text: str, history: History, limits: Limits) -> dict[str, str]:
    """The tools for a new message: their names in order, each with its reason."""
    if _is_small(toolbox, limits):
        return {tool.name: "all" for tool in toolbox}
    pinned = [tool for tool in toolbox if tool.pinned]
    ranked = await asyncio.to_thread(
        toolbox.rank, text, limits.tools + len(pinned), earlier=_last_words(history)
    )
    matches = [tool for tool, _ in ranked if not tool.pinned][: limits.tools]
    matches = _fitting(matches, limits.tool_bytes - sum(map(size_of, pinned)))
    wanted = {tool.name: "pinned" for tool in pinned} | {tool.name: "match" for tool in matches}
    return _merged(toolbox, wanted, history, limits)


async def find(toolbox: Toolbox, query: str, history: History, limits: Limits) -> dict[str, str]:
    """The offer after the model has asked `find_tools` for `query`."""
    ranked = await asyncio.to_thread(toolbox.rank, query, FOUND)
    found = _fitting([tool for tool, score in ranked if score > 0], limits.tool_bytes // 2)
    pinned = {tool.name: "pinned" for tool in toolbox if tool.pinned}
    return _merged(toolbox, pinned | {tool.name: "found" for tool in found}, history, limits)


def offered(toolbox: Toolbox, history: History) -> tuple[list[Tool], str]:
    """The tools to send, and a line for the instructions on those that are not sent."""
    tools = [toolbox[name] for name in history.offered if name in toolbox]
    if len(tools) == len(toolbox):
        return tools, ""
    groups = clip(", ".join(toolbox.groups), 600)
    return [*tools, FIND], f"{FIND_TOOLS} has more tools{f', for: {groups}' if groups else ''}."


def size_of(tool: Tool) -> int:
    """About how many bytes a tool takes in a request."""
    if tool not in _sizes:
        _sizes[tool] = 72 + size([tool.name, tool.description, tool.parameters])
    return _sizes[tool]


def _is_small(toolbox: Toolbox, limits: Limits) -> bool:
    room = limits.tool_bytes * (_SLACK if len(toolbox) <= limits.tools else 1)
    for tool in toolbox:
        if (room := room - size_of(tool)) < 0:
            return False
    return len(toolbox) < MAX_TOOLS


def _fitting(tools: Iterable[Tool], room: int) -> list[Tool]:
    """The first tool, and each of the others that there is still room for."""
    kept: list[Tool] = []
    for tool in tools:
        if not kept or size_of(tool) <= room:
            kept.append(tool)
            room -= size_of(tool)
    return kept


def _merged(
    toolbox: Toolbox, wanted: dict[str, str], history: History, limits: Limits
) -> dict[str, str]:
    tools = {name: "earlier" for name in history.offered if name in toolbox} | wanted
    used = _lately_called(history)
    total = sum(size_of(toolbox[name]) for name in tools)
    # From the end, which keeps the longest prefix of the last request.
    spare = sorted((name for name in reversed(tools) if name not in wanted), key=used.__contains__)
    for name in spare:
        if total <= limits.tool_bytes * _SLACK and len(tools) < MAX_TOOLS:
            break
        total -= size_of(toolbox[name])
        del tools[name]
    return dict(list(tools.items())[: MAX_TOOLS - 1])


def _lately_called(history: History) -> set[str]:
    replies = (m for m in history.messages[-20:] if m["role"] == "assistant")
    return {call["name"] for reply in replies for call in reply.get("calls", ())}


def _last_words(history: History) -> str:
    """The end of the model's last reply, which is what a "yes, please" is about."""
    last = history.messages[-1] if history.messages else None
    return last["text"][-200:] if last and last["role"] == "assistant" else ""
