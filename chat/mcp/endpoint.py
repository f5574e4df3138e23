"""`/mcp`: who is let in. The SDK speaks the protocol, and keeps nothing between requests."""

import logging
import time

from django.utils.translation import gettext as _
from mcp import types
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from agentcore.drf import Caller, MiddlewareRefused
from chat.conf import config
from chat.core import runtime, visitors
from chat.core.errors import SignInNeeded, TooFast
from chat.mcp import assistant, tools

logger = logging.getLogger(__name__)


class _Refused(Exception):
    def __init__(self, status: int, message: str, headers: dict[str, str] | None = None) -> None:
        error = {"code": types.INVALID_REQUEST, "message": message}
        self.response = JSONResponse(
            {"jsonrpc": "2.0", "id": None, "error": error}, status, headers
        )


async def serve(scope: Scope, receive: Receive, send: Send) -> None:
    try:
        admitted = await _admit(scope)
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


async def _admit(scope: Scope) -> assistant.Assistant:
    caller, origin = Caller.from_scope(scope), Headers(scope=scope).get("origin")
    if origin is not None and not visitors.origin_is_trusted(caller, origin):
        raise _Refused(403, _("This origin is not allowed."))
    if not caller.has_token:
        message = _("Send an API token, as Authorization: Bearer TOKEN.")
        raise _Refused(401, message, {"WWW-Authenticate": "Bearer"})
    if not visitors.origin_is_trusted(caller, origin):
        raise _Refused(403, _("This host is not allowed."))
    scheme, _space, token = caller.headers["authorization"].partition(" ")
    if scheme.lower() == "bearer":
        caller.use_token(token.strip(), config().token_scheme)
    try:
        return await runtime.records.run(assistant.identify, caller)
    except SignInNeeded as refusal:
        challenge = {"WWW-Authenticate": 'Bearer error="invalid_token"'}
        raise _Refused(401, str(refusal), challenge) from None
    except TooFast as refusal:
        rest_of_minute = 60 - int(time.time()) % 60
        raise _Refused(429, str(refusal), {"Retry-After": str(rest_of_minute)}) from None
    except MiddlewareRefused as error:
        logger.warning("An MCP request was refused. %s", error)
        raise _Refused(403, str(error)) from None
