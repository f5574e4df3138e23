"""FastMCP: an OpenAPI document as a server, and then the list of its tools."""

import asyncio
import json
from pathlib import Path
from typing import Any

import httpx2
from fastmcp import FastMCP

from benchmarks.speed.worker import Work

_client = httpx2.AsyncClient(base_url="http://127.0.0.1")
_loop = asyncio.Runner()


def offer(documents: list[str]) -> dict[str, Work]:
    return {path: _conversion(Path(path).read_bytes()) for path in documents}


def listed(path: str) -> list[tuple[str, Any]]:
    return _convert(json.loads(Path(path).read_bytes()))


def _conversion(text: bytes) -> Work:
    return Work(_convert, lambda: json.loads(text))


def _convert(document: dict[str, Any]) -> list[tuple[str, Any]]:
    tools = _loop.run(FastMCP.from_openapi(document, client=_client).list_tools())
    return [(tool.description or "", tool.parameters) for tool in tools]
