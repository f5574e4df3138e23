"""The clerk's routes around a site's ASGI application. Importing this needs no settings."""

import asyncio
from collections.abc import Awaitable, Callable
from importlib import import_module
from types import ModuleType
from typing import Any

from channels.routing import URLRouter

Application = Callable[..., Awaitable[None]]

_ENDPOINT = "chat.mcp.endpoint"


async def _no_socket(scope: dict[str, Any], receive: Any, send: Any) -> None:
    await send({"type": "websocket.close"})


def with_clerk(
    site: Application, *, sockets: Application = _no_socket, mcp: str | None = "/mcp"
) -> Application:
    """Serve `/ws/chat/` and MCP. Other websockets go to `sockets`, and all else to `site`."""
    import_module("agentcore.drf").load_extensions()
    chat = URLRouter(import_module("chat.routing").websocket_urlpatterns)
    servers = {mcp: "serve", f"{mcp}/public": "serve_public"} if mcp else {}
    servers |= {f"{path}/": name for path, name in servers.items()}
    endpoint: ModuleType | None = None

    async def application(scope: dict[str, Any], receive: Any, send: Any) -> None:
        nonlocal endpoint
        path = scope.get("path", "").removeprefix(scope.get("root_path", ""))
        if scope["type"] == "websocket" and path == "/ws/chat/":
            await chat(scope, receive, send)
        elif scope["type"] == "websocket":
            await sockets(scope, receive, send)
        elif scope["type"] == "http" and path in servers:
            # The SDK takes half a second to import, which most servers never need to spend.
            endpoint = endpoint or await asyncio.to_thread(import_module, _ENDPOINT)
            await getattr(endpoint, servers[path])(scope, receive, send)
        else:
            await site(scope, receive, send)

    return application
