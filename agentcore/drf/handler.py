"""Requests through the site's own middleware and views, with no socket between."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

from django.contrib.auth.decorators import login_not_required
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_started, setting_changed
from django.db import connections, transaction
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import ResolverMatch, set_script_prefix
from django.utils import timezone

from agentcore.drf.caller import Caller
from agentcore.drf.identity import require_identity
from agentcore.drf.pool import Pool
from agentcore.errors import AgentError
from agentcore.http import Request, Response, Sender

T = TypeVar("T")

MAX_RESPONSE_BYTES = 16 * 1024 * 1024
_BEFORE_VIEW = "agentcore.before_view"


class MiddlewareRefused(AgentError):
    """The site's middleware answered before any view could: a wrong host, say."""


class _Handler(WSGIHandler):
    def resolve_request(self, request: HttpRequest) -> ResolverMatch:
        """Past the middleware, let the request's maker decide whether its view runs."""
        if request.META.pop(_BEFORE_VIEW, lambda _: True)(request):
            return super().resolve_request(request)
        request.resolver_match = ResolverMatch(_no_view, (), {})
        return request.resolver_match


@login_not_required
def _no_view(request: HttpRequest) -> HttpResponse:
    return HttpResponse(status=204)


@functools.cache
def _handler() -> _Handler:
    # Under ATOMIC_REQUESTS, even an empty view would queue for SQLite's write lock.
    for alias in connections:
        transaction.non_atomic_requests(alias)(_no_view)
    return _Handler()


@receiver(setting_changed)
def _forget_handler(**kwargs: Any) -> None:
    _handler.cache_clear()


def _respond(
    caller: Caller, request: HttpRequest, before_view: Callable[[HttpRequest], bool]
) -> HttpResponseBase:
    failures: list[Exception] = []

    def guarded(request: HttpRequest) -> bool:
        # Left to rise, an exception would become an error page on its way out.
        try:
            return before_view(request)
        except Exception as failure:
            failures.append(failure)
            return False

    request.META[_BEFORE_VIEW] = guarded
    set_script_prefix(caller.root_path or "/")
    # Middleware may set a zone for some people only, and leave it set.
    with timezone.override(None):
        response = _handler().get_response(request)
    caller.keep(response.cookies)
    if failures:
        raise failures[0]
    return response


def send(caller: Caller, outgoing: Request) -> Response:
    """Make one request as the caller. The API's own permissions and throttles decide it."""

    def check_identity(request: HttpRequest) -> bool:
        if caller.identity is not None:
            require_identity(request, caller.identity)
        return True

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

    def in_place_of_the_view(request: HttpRequest) -> bool:
        caller.time_zone = timezone.get_current_timezone()
        seen.append(view(request))
        return False

    response = _respond(caller, caller.request(), in_place_of_the_view)
    if not seen:
        raise MiddlewareRefused(f"The site's middleware answered {response.status_code}.")
    return seen[0]
