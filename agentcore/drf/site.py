"""A DRF site's own schema as tools, and which of them a given person may use."""

import contextlib
import dataclasses
import logging
import re
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from django.urls import Resolver404, resolve
from rest_framework.exceptions import APIException
from rest_framework.request import Request

from agentcore import Tool, Toolbox, from_openapi
from agentcore.drf.identity import authenticated
from agentcore.drf.inference import complete
from agentcore.drf.pages import resumable
from agentcore.drf.schema import draw
from agentcore.http import Request as ToolRequest
from agentcore.http import Response, Sender
from agentcore.openapi.operation import Operation
from agentcore.sources import Skipped
from agentcore.tool import Arguments, Result

logger = logging.getLogger(__name__)

_PASSWORD = re.compile(r"pass(word|phrase|wd|code)", re.IGNORECASE)
_FORMAT_SUFFIX = re.compile(r"<drf_format_suffix\w*:format>|\\\.\(\?P<format>")
_SIGN_IN_PATH = re.compile(
    r"/((log|sign)[-_]?(in|on|out|off|outall)|tokens?|jwt|oauth2?|password[-\w]*)(/|$)",
    re.IGNORECASE,
)

Views = dict[tuple[str, str], list[Callable[..., Any]]]
"""By method and path. Routes that differ only in their parameters share an entry."""


@dataclass(frozen=True)
class Site:
    """Built once for a process. Call its tools with `send=sender(caller, pool)`."""

    toolbox: Toolbox
    views: Views
    skipped: Sequence[Skipped] = ()
    """The operations that were opted in and are not tools, each with its reason."""
    guessed: Container[str] = ()
    """The methods and paths of the operations for which nobody said what they take."""

    @classmethod
    def build(
        cls,
        *,
        paths: Sequence[str] = (),
        tags: Sequence[str] = (),
        overrides: Mapping[str, Mapping[str, Any]] | None = None,
        adapt: Callable[[Tool], Tool] = lambda tool: tool,
    ) -> "Site":
        """Make tools of the operations under one of `paths`, or with one of `tags`.

        An operation that takes a password, or whose path names signing in or out, is left out
        unless it declares an effect.
        """

        def opted_in(operation: Operation) -> bool:
            # `/login{format}` is `/login/` again, and would escape what was said of it.
            if "{format}" in operation.path and _route(operation.method, operation.path) in twins:
                return False
            return operation.path.startswith(tuple(paths)) or bool({*operation.tags} & {*tags})

        drawn = draw()
        complete(drawn)
        views: Views = {}
        twins = set()
        for path, pattern, method, view in drawn.endpoints:
            views.setdefault(_route(method, path), []).append(view)
            if _FORMAT_SUFFIX.search(pattern):
                twins.add(_route(method, path))
        tools = from_openapi(drawn.document, send=_nobody, include=opted_in, overrides=overrides)
        kept, skipped = [], list(tools.skipped)
        skipped += [
            Skipped(f"{method} {path}", "Its view's `schema` is not drf-spectacular's AutoSchema.")
            for method, path in drawn.foreign
            if path.startswith(tuple(paths)) and "{format}" not in path
        ]
        for tool in tools:
            if "effect" not in tool.hints and (reason := _about_credentials(tool)):
                skipped.append(Skipped(str(tool.operation), reason))
            else:
                kept.append(adapt(resumable(_held_to_its_view(tool, views))))
        guessed = {key for key, each in drawn.described.items() if each.is_guessed}
        return cls(Toolbox(kept), views, skipped, guessed)

    def views_of(self, operation: Operation) -> list[Callable[..., Any]]:
        return self.views.get(_route(operation.method, operation.path), [])

    def permitted(self, request: HttpRequest, tools: Iterable[Tool]) -> list[str]:
        """The names of those `tools` whose views' permissions let this request in.

        This only decides what is offered. Each call is checked again by its view.
        """
        signed_in: dict[tuple[type, ...], Request] = {}

        def permits(operation: Operation) -> bool:
            callbacks = self.views_of(operation)
            if len(callbacks) != 1:
                return True
            view = _instance(callbacks[0], operation.method)
            kind = tuple(view.authentication_classes)
            try:
                if kind not in signed_in:
                    signed_in[kind] = authenticated(request, view.get_authenticators())
                view.request = signed_in[kind]
                view.request.method = operation.method
                view.check_permissions(view.request)
            except (APIException, Http404, PermissionDenied):
                return False
            except Exception:
                # The permission wants the real call's path or body, so only that call can tell.
                logger.debug("Cannot tell who may call %s.", operation.id, exc_info=True)
            return True

        return [tool.name for tool in tools if tool.operation and permits(tool.operation)]


async def _nobody(request: ToolRequest) -> Response:
    raise RuntimeError("A site's tool acts for someone: pass send=sender(caller, pool).")


def _held_to_its_view(tool: Tool, views: Views) -> Tool:
    """Refuse a path argument that Django would route elsewhere.

    `/notes/{slug}/` with the slug `purge` could otherwise reach a view that is hidden, and so
    absent from the document, or one that needs approval.
    """
    assert tool.operation
    own = views.get(_route(tool.operation.method, tool.operation.path))
    if not own or "{" not in tool.operation.path:
        return tool

    async def run(arguments: Arguments, send: Sender | None, headers: Mapping[str, str]) -> Result:
        async def to_its_view(request: ToolRequest) -> Response:
            with contextlib.suppress(Resolver404):
                if resolve(unquote(request.path)).func in own:
                    return await (send or _nobody)(request)
            return Response(404, {"content-type": "application/json"}, b'{"detail":"Not found."}')

        return await tool.run(arguments, to_its_view, headers)

    return dataclasses.replace(tool, run=run)


def _route(method: str, path: str) -> tuple[str, str]:
    # The schema renames path parameters: `{pk}` becomes `{id}`.
    return method, re.sub(r"\{[^}]*\}", "{}", path)


def _instance(callback: Any, method: str) -> Any:
    view = callback.cls(**callback.initkwargs)
    view.args, view.kwargs, view.format_kwarg = (), {}, None
    if actions := getattr(callback, "actions", None):
        view.action_map, view.action = actions, actions.get(method.lower())
        # As `as_view` does. A view set's `allowed_methods` are read from these.
        for verb, action in actions.items():
            setattr(view, verb, getattr(view, action))
    return view


def _about_credentials(tool: Tool) -> str:
    assert tool.operation
    if _takes_password(tool.schema):
        return "It takes a password."
    if _SIGN_IN_PATH.search(tool.operation.path):
        return "Its path names signing in or out."
    return ""


def _takes_password(schema: Any) -> bool:
    if isinstance(schema, list):
        return any(map(_takes_password, schema))
    if not isinstance(schema, dict):
        return False
    names = schema.get("properties")
    return (
        schema.get("format") == "password"
        or (isinstance(names, dict) and any(map(_PASSWORD.search, names)))
        or any(map(_takes_password, schema.values()))
    )
