"""Marks the requests that MCP makes. An authenticator may ask, so this must import no DRF view."""

from typing import Any

from django.http import HttpRequest

# A client's headers all reach `META` behind `HTTP_`, so it cannot set this.
_KEY = "chat.mcp"


def mark_mcp(meta: dict[str, Any]) -> None:
    meta[_KEY] = True


def is_over_mcp(request: HttpRequest) -> bool:
    return _KEY in request.META
