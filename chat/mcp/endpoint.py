"""`/mcp` and `/mcp/public`: who is let in. The SDK speaks the protocol, and keeps nothing."""

import logging
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager

from django.core.exceptions import DisallowedHost
from django.utils.translation import gettext as _
from mcp import types
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from agentcore.drf import Caller, MiddlewareRefused
from chat.conf import config
from chat.core import runtime, visitors
from chat.core.errors import SignInNeeded, TooFast
from chat.mcp import assistant, public, tools
from chat.mcp.assistant import Assistant

logger = logging.getLogger(__name__)


class _Refused(Exception):
    def __init__(self, status: int, message: str, headers: dict[str, str] | None = None) -> None:
        error = {"code": types.INVALID_REQUEST, "message": message}
        self.response = JSONResponse(
            {"jsonrpc": "2.0", "id": None, "error": error}, status, headers
        )


async def serve(scope: Scope, receive: Receive, send: Send) -> None:
    await _for_those(_admit_by_token, config().mcp_origins)(scope, receive, send)


async def serve_public(scope: Scope, receive: Receive, send: Send) -> None:
    await _for_those(_admit_anyone, ["*"])(scope, receive, send)


def _for_those(admit: Callable[[Scope], Awaitable[Assistant]], origins: Sequence[str]) -> ASGIApp:
    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            with _site_refusals():
                admitted = await admit(scope)
        except _Refused as refused:
            await refused.response(scope, receive, send)
            return
        manager = StreamableHTTPSessionManager(
            tools.server_for(admitted),
            stateless=True,
            json_response=True,
            max_request_body_size=config().limits.frame_bytes,
        )
        async with manager.run():
            await manager.handle_request(scope, receive, send)

    exposed = ["WWW-Authenticate", "Retry-After"]
    return CORSMiddleware(answer, origins, ["GET", "POST"], ["*"], expose_headers=exposed)


async def _admit_by_token(scope: Scope) -> Assistant:
    caller, origin = Caller.from_scope(scope), Headers(scope=scope).get("origin")
    host = caller.request().get_host()
    is_listed = origin is None or origin in config().mcp_origins
    if not (is_listed or visitors.origin_is_trusted(caller, origin)):
        raise _Refused(403, _("This origin is not allowed."))
    hints = _oauth_hints(f"{caller.scheme}://{host}", scope["path"].removesuffix("/"))
    if not caller.has_token:
        message = _("Send an API token, as Authorization: Bearer TOKEN.")
        raise _Refused(401, message, _challenge(*hints))
    scheme, _space, token = caller.headers["authorization"].partition(" ")
    if scheme.lower() == "bearer":
        caller.use_token(token.strip(), config().token_scheme)
    try:
        return await runtime.records.run(assistant.identify, caller)
    except SignInNeeded as refusal:
        raise _Refused(401, str(refusal), _challenge('error="invalid_token"', *hints)) from None


async def _admit_anyone(scope: Scope) -> Assistant:
    if not config().public_tools:
        raise _Refused(404, _("This site has no public tools."))
    return await runtime.records.run(public.admit, Caller.from_scope(scope))


def _oauth_hints(origin: str, path: str) -> list[str]:
    """Where a client learns how to get a token (RFC 9728), on a site that issues them."""
    if not (scopes := " ".join(config().oauth_scopes)):
        return []
    metadata = f"{origin}/.well-known/oauth-protected-resource{path}"
    return [f'resource_metadata="{metadata}"', f'scope="{scopes}"']


def _challenge(*parameters: str) -> dict[str, str]:
    return {"WWW-Authenticate": f"Bearer {', '.join(parameters)}".strip()}


@contextmanager
def _site_refusals() -> Iterator[None]:
    try:
        yield
    except DisallowedHost:
        raise _Refused(403, _("This host is not allowed.")) from None
    except TooFast as refusal:
        rest_of_minute = 60 - int(time.time()) % 60
        raise _Refused(429, str(refusal), {"Retry-After": str(rest_of_minute)}) from None
    except MiddlewareRefused as error:
        logger.warning("An MCP request was refused. %s", error)
        raise _Refused(403, str(error)) from None
