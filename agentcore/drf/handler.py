"""Requests through the site's own middleware and views, with no socket between."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

from django.core.handlers.base import BaseHandler
from django.core.signals import request_started, setting_changed
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import set_script_prefix

from agentcore.drf.caller import Caller
from agentcore.drf.identity import require_identity
from agentcore.drf.pool import Pool
from agentcore.errors import AgentError
from agentcore.http import Request, Response, Sender

T = TypeVar("T")

MAX_RESPONSE_BYTES = 16 * 1024 * 1024


class MiddlewareRefused(AgentError):
    """The site's middleware answered before any view could: a wrong host, say."""


class _Handler(BaseHandler):
    def _get_response(self, request: HttpRequest) -> HttpResponseBase:
        """Past the middleware, give the request's maker a word before the view."""
        answer = request.META.pop("agentcore.before_view", lambda _: None)(request)
        return answer or super()._get_response(request)  # type: ignore[misc,no-any-return]


@functools.cache
def _handler() -> _Handler:
    handler = _Handler()
    handler.load_middleware()
    return handler


@receiver(setting_changed)
def _forget_handler(**kwargs: Any) -> None:
    _handler.cache_clear()


def _respond(
    caller: Caller, request: HttpRequest, before_view: Callable[[HttpRequest], HttpResponse | None]
) -> HttpResponseBase:
    failures: list[Exception] = []

    def guarded(request: HttpRequest) -> HttpResponse | None:
        # Left to rise, an exception would become an error page on its way out.
        try:
            return before_view(request)
        except Exception as failure:
            failures.append(failure)
            return HttpResponse(status=204)

    request.META["agentcore.before_view"] = guarded
    set_script_prefix(caller.root_path or "/")
    response = _handler().get_response(request)
    caller.keep(response.cookies)
    if failures:
        raise failures[0]
    return response


def send(caller: Caller, outgoing: Request) -> Response:
    """Make one request as the caller. The API's own permissions and throttles decide it."""

    def check_identity(request: HttpRequest) -> None:
        if caller.identity is not None:
            require_identity(request, caller.identity)

    request = caller.request(outgoing.method, outgoing.target, outgoing.headers, outgoing.body)
    request_started.send(sender=_Handler, environ=request.environ)
    response = _respond(caller, request, check_identity)
    try:
        content = bytearray()
        for chunk in response:
            content += chunk
            if len(content) > MAX_RESPONSE_BYTES:
                return Response(502, {"content-type": "text/plain"}, b"The answer is too large.")
        return Response(
            response.status_code, {k.lower(): v for k, v in response.items()}, bytes(content)
        )
    finally:
        response.close()


def sender(caller: Caller, pool: Pool) -> Sender:
    """What `Tool.call` and `Host` take as `send`, to act as this caller."""

    async def send_on_the_pool(request: Request) -> Response:
        return await pool.run(send, caller, request)

    return send_on_the_pool


def run_as_view(caller: Caller, view: Callable[[HttpRequest], T]) -> T:
    """Run `view` where a view of the site would run, with the caller's session and language."""
    seen: list[T] = []

    def in_place_of_the_view(request: HttpRequest) -> HttpResponse:
        seen.append(view(request))
        return HttpResponse(status=204)

    response = _respond(caller, caller.request(), in_place_of_the_view)
    if not seen:
        raise MiddlewareRefused(f"The site's middleware answered {response.status_code}.")
    return seen[0]
