"""The site's tools as MCP lists and calls them."""

import asyncio
import json
import logging
from collections.abc import Iterable
from typing import Annotated, Any

from django.utils import timezone, translation
from mcp import MCPError, types
from mcp.server.lowlevel import Server
from pydantic import Field

from agentcore import (
    Arguments,
    Effect,
    InvalidCall,
    Result,
    Tool,
    Toolbox,
    from_function,
    summarise,
)
from agentcore.drf import IdentityChanged
from chat.conf import config
from chat.core import runtime
from chat.core.errors import Refusal
from chat.mcp import approval_flow, approval_requests, tracing
from chat.mcp.assistant import Assistant

logger = logging.getLogger(__name__)

RESULT_BYTES = 24_000
LONGEST_WAIT = 25
NEEDS_APPROVAL = "Does nothing until the user approves it at the url that it returns."


def server_for(assistant: Assistant) -> Server[Any]:
    """A server for one request, so that nothing of one user's can reach another's."""

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        site = await runtime.records.run(assistant.tools)
        offered = [*site.listed, *_about_approvals(assistant, site)]
        return types.ListToolsResult(tools=[_described(tool, site) for tool in offered])

    async def call_tool(
        context: object, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        # A client that hangs up must not leave an approval half stored.
        return await asyncio.shield(_answer(assistant, params.name, params.arguments or {}))

    links = f"A link that starts with / is on {assistant.origin}."
    return Server(
        assistant.visitor.host,
        instructions=f"{assistant.instructions} {links}\n{config().instructions}".strip(),
        get_tool_input_schema=lambda name: None,  # no argument is mirrored in a header
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _described(tool: Tool, site: Toolbox) -> types.Tool:
    reads, waits = tool.effect is Effect.READ, tool.effect is Effect.CONFIRM
    waits = waits and tool.name in site
    method = tool.operation.method if tool.operation else ""
    return types.Tool(
        name=tool.name,
        title=tool.title,
        description=f"{tool.description} {NEEDS_APPROVAL}" if waits else tool.description,
        input_schema=tool.parameters,
        annotations=types.ToolAnnotations(
            read_only_hint=reads,
            destructive_hint=waits or (not reads and method in ("PUT", "PATCH", "DELETE")),
            idempotent_hint=reads or method in ("PUT", "DELETE"),
            open_world_hint=False,
        ),
    )


async def _answer(assistant: Assistant, name: str, given: Arguments) -> types.CallToolResult:
    translation.activate(assistant.visitor.language)
    try:
        site = await runtime.records.run(assistant.tools)
        timezone.activate(assistant.caller.time_zone or timezone.get_default_timezone())
        own = (tool for tool in _about_approvals(assistant, site) if tool.name == name)
        if tool := site.get(name) or next(own, None):
            return _reply(await _traced(assistant, site, tool, given), tool.omit)
    except InvalidCall as invalid:
        return _reply(Result(ok=False, data=f"Not run. Correct the arguments:\n{invalid}"))
    except (Refusal, IdentityChanged) as refusal:
        return _reply(Result(ok=False, data=str(refusal)))
    except Exception:
        # Older protocol versions would send the exception's own words to the client.
        logger.exception("An MCP call failed.")
        raise MCPError(types.INTERNAL_ERROR, "Something went wrong on our side.") from None
    raise MCPError(types.INVALID_PARAMS, f"You have no tool named {name[:200]}.")


async def _traced(assistant: Assistant, site: Toolbox, tool: Tool, given: Arguments) -> Result:
    async with tracing.recorded(assistant, tool.title) as trace:
        shown = tool.hide_secrets(given)
        with trace.calling(tool, shown) as span:
            if tool.name not in site:
                return span.answer(await tool.call(given))
            result = span.answer(await _call(assistant, site, tool, tool.check(given)))
        if tool.effect is Effect.CONFIRM and result.ok and result.data["status"] == "waiting":
            trace.approval(tool.name, shown, "waiting")
        return result


async def _call(assistant: Assistant, site: Toolbox, tool: Tool, arguments: Arguments) -> Result:
    if tool.effect is Effect.CONFIRM:
        return await approval_flow.ask(assistant, tool, site.preview_of(tool), arguments)
    result = await assistant.call(tool, arguments)
    if result.ok and tool.effect is Effect.REVERSIBLE:
        # A checkout after filling the cart again is a new order, in the very same words.
        await runtime.records.run(approval_requests.move_on, assistant.visitor)
    return result


def _reply(result: Result, omit: frozenset[str] = frozenset()) -> types.CallToolResult:
    text = summarise(result, omit=omit, limit=RESULT_BYTES)
    data = json.loads(text)
    return types.CallToolResult(
        content=[types.TextContent(text=text)],
        structured_content=data if isinstance(data, dict) else None,
        is_error=not result.ok,
    )


def _about_approvals(assistant: Assistant, site: Toolbox) -> Iterable[Tool]:
    if not any(tool.effect is Effect.CONFIRM for tool in site):
        return ()

    async def approval_status(
        approval: str, wait: Annotated[int, Field(ge=0, le=LONGEST_WAIT)] = 0
    ) -> Result:
        """Learn whether the user has approved a call, and get its result.

        Args:
            approval: The id that the call returned.
            wait: Seconds to wait for the user's answer.
        """
        return await approval_flow.status(assistant, approval, wait)

    async def approval_repeat(approval: str) -> Result:
        """Ask the user to approve a call once more, after it was done or declined.

        Args:
            approval: The id that the call returned.
        """
        return await approval_flow.ask_once_more(assistant, approval)

    return (
        from_function(approval_status, effect=Effect.READ),
        from_function(approval_repeat, effect=Effect.REVERSIBLE),
    )
