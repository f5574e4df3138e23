"""A small MCP server: over stdio, or over HTTP on the listening socket whose number it is given."""

import os
import socket
import sys

import uvicorn
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel

server = MCPServer("pantry", log_level="CRITICAL")
READ = ToolAnnotations(read_only_hint=True)
shelf = {"rice": 2}


class Item(BaseModel):
    name: str
    count: int


@server.tool(name="shelf.count", annotations=READ)
def count(name: str) -> Item:
    """Count an item."""
    if name not in shelf:
        raise ToolError(f"There is no {name}.")
    return Item(name=name, count=shelf[name])


@server.tool()
def store(item: Item):
    """Put an item on the shelf."""
    shelf[item.name] = item.count
    return "Stored."


@server.tool(annotations=READ)
def whoami(context: Context):
    request = context.request_context.request
    return {"header": request and request.headers.get("authorization"), "env": sorted(os.environ)}


if __name__ == "__main__":
    if sys.argv[1:]:
        config = uvicorn.Config(server.streamable_http_app(), log_level="critical")
        uvicorn.Server(config).run([socket.socket(fileno=int(sys.argv[1]))])
    else:
        server.run()
