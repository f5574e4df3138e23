"""The tools of an MCP server, through the official SDK."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from pydantic_core import from_json

from agentcore import names
from agentcore.errors import SourceError
from agentcore.jsontext import encode, json_or_text
from agentcore.openapi.credentials import Credentials
from agentcore.schemas import Schema
from agentcore.schemas.normalising import normalise
from agentcore.sources import HIDDEN, Skipped, Tools, check_overrides, hinted
from agentcore.tool import Arguments, Effect, Result, Tool

if TYPE_CHECKING:
    import mcp

MAX_PAGES = 1_000


@asynccontextmanager
async def from_mcp(
    server: str | Sequence[str],
    *,
    headers: Mapping[str, str] | None = None,
    env: Mapping[str, str] | None = None,
    group: str | None = None,
    prefix: str = "",
    overrides: Mapping[str, Mapping[str, Any]] | None = None,
    omit: Iterable[str] = (),
    timeout: float = 60,
) -> AsyncIterator[Tools]:
    """Connect to a server, and give its tools for as long as the `async with` lasts.

    A tool needs approval unless the server marks it `readOnlyHint`. For a server that you do not
    trust so far, set each tool's `effect` in `overrides`.

    Args:
        server: A URL, for streamable HTTP, or a command and its arguments, for stdio.
        headers: Sent with each HTTP request, and never shown to the model.
        env: Given to the command, which inherits only a few harmless variables.
        overrides: Hints, as in `x-agent`, by the server's name for the tool.
    """
    secrets = Credentials(dict(headers or {}))
    # Closed by hand and with no error, or the SDK would wrap the caller's in an ExceptionGroup.
    stack = AsyncExitStack()
    try:
        try:
            client = await _connect(stack, server, secrets, env, timeout)
            listed = await _list(client)
        except (ImportError, SourceError):
            raise
        except Exception as error:
            raise SourceError(f"The MCP server did not answer ({_cause(error)}).") from None
        check_overrides(overrides or (), [remote.name for remote in listed])
        group = group or (client.server_info.name if client.server_info else "")
        tools, taken = Tools(), {names.FIND_TOOLS}
        for remote in listed:
            hints = (overrides or {}).get(remote.name, {})
            if hints.get("effect") == HIDDEN:
                tools.skipped.append(Skipped(remote.name, "It is hidden."))
                continue
            taken.add(name := names.unique(names.tool_name(prefix + remote.name), taken))
            tools.append(
                Tool(
                    name=name,
                    run=partial(_call, client, remote.name, secrets),
                    load_schema=partial(normalise, {**remote.input_schema, "type": "object"}),
                    load_returns=partial(_returns, remote.output_schema),
                    **{**_described(remote, group), **hinted(hints, omit, prefix)},
                )
            )
        yield tools
    finally:
        await stack.aclose()


async def _connect(
    stack: AsyncExitStack,
    server: str | Sequence[str],
    secrets: Credentials,
    env: Mapping[str, str] | None,
    timeout: float,
) -> mcp.Client:
    # Here, because the SDK is optional and slow to import.
    import httpx2
    import mcp
    from mcp.client.streamable_http import streamable_http_client

    transport: Any
    if not isinstance(server, str):
        command, *arguments = map(str, server)
        transport = mcp.StdioServerParameters(command=command, args=arguments, env=dict(env or {}))
    elif server.startswith(("http://", "https://")):
        http = httpx2.AsyncClient(headers=secrets.headers, timeout=timeout)
        await stack.enter_async_context(http)
        transport = streamable_http_client(
            server, http_client=http, keep_open_on_network_error=True
        )
    else:
        raise SourceError('An MCP server is a URL, or a list such as ["python", "server.py"].')
    return await stack.enter_async_context(mcp.Client(transport, read_timeout_seconds=timeout))


async def _list(client: mcp.Client) -> list[mcp.Tool]:
    tools: list[mcp.Tool] = []
    cursor = None
    for _ in range(MAX_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools += page.tools
        if not (cursor := page.next_cursor):
            return tools
    raise SourceError(f"The MCP server's list of tools is over {MAX_PAGES:,} pages.")


def _described(remote: mcp.Tool, group: str) -> dict[str, Any]:
    notes = remote.annotations
    title = remote.title or (notes and notes.title) or names.title(remote.name)
    return {
        "description": names.clip(remote.description or title, names.MAX_DESCRIPTION),
        "title": title,
        "group": group,
        "effect": Effect.READ if notes and notes.read_only_hint else Effect.CONFIRM,
    }


def _returns(schema: Schema | None) -> Schema | None:
    return normalise(schema, reading=True) if schema else None


async def _call(
    client: mcp.Client, name: str, secrets: Credentials, arguments: Arguments, *_: object
) -> Result:
    from mcp import MCPError

    try:
        reply = await client.call_tool(name, arguments)
    except MCPError as error:
        return Result(ok=False, data=secrets.redact(str(error).encode()).decode())
    data = reply.structured_content
    if data is None:
        parts = [_part(block.model_dump(mode="json", exclude_none=True)) for block in reply.content]
        data = parts[0] if len(parts) == 1 else parts or None
    return Result(not reply.is_error, from_json(secrets.redact(encode(data))))


def _part(block: dict[str, Any]) -> Any:
    block = block.get("resource", block)
    if "text" not in block:
        # A picture or a sound as base64 would tell a model nothing.
        return {key: value for key, value in block.items() if key not in ("data", "blob")}
    return json_or_text(block["text"])


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error.strerror or "" if isinstance(error, OSError) else type(error).__name__
