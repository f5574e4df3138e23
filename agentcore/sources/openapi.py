"""Every operation of an OpenAPI document as a tool."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from email.message import Message
from functools import cache, partial
from typing import Any
from urllib.parse import urlsplit

from pydantic_core import from_json

from agentcore import names
from agentcore.errors import SourceError
from agentcore.http import Response, Sender
from agentcore.jsontext import json_or_text
from agentcore.openapi.credentials import Credentials
from agentcore.openapi.document import Document, Source, as_map, operations_of
from agentcore.openapi.operation import Operation
from agentcore.openapi.sending import HttpSender, Undelivered, origin
from agentcore.sources import HIDDEN, Skipped, Tools, check_overrides, hinted
from agentcore.tool import Arguments, Effect, Result, Tool

log = logging.getLogger("agentcore")

_READS = ("GET", "HEAD", "OPTIONS", "QUERY")


def from_openapi(
    source: Source,
    *,
    base_url: str | None = None,
    headers: Mapping[str, str] | None = None,
    query: Mapping[str, str] | None = None,
    credentials: Mapping[str, str] | None = None,
    send: Sender | None = None,
    group: str | None = None,
    prefix: str = "",
    include: Callable[[Operation], bool] | None = None,
    overrides: Mapping[str, Mapping[str, Any]] | None = None,
    omit: Iterable[str] = (),
    timeout: float = 30,
) -> Tools:
    """The tools of a Swagger 2.0 or OpenAPI 3 document. `.skipped` says what was left out, and why.

    Args:
        source: A path, URL or dict.
        base_url: Replaces the document's server address, path included.
        headers: Sent with every call, and never shown to the model.
        query: The same, as query parameters.
        credentials: Secrets by the name of the document's security scheme. Basic takes
            `user:password`.
        send: Carries the requests instead of the network. It gets none of the three above.
        group: One group for all the tools, instead of each operation's first tag.
        prefix: Put before every name, to mix sources whose names clash.
        include: Chooses the operations to convert.
        overrides: `x-agent` hints by operation id, tool name or `"METHOD /path"`. They win over
            the document's.
        omit: Result fields that the model does not get.
        timeout: Seconds for one call.
    """
    if base_url is not None:
        _check_address(base_url)
    secrets = Credentials(dict(headers or {}), dict(query or {}))
    is_own = isinstance(source, str) and base_url is not None and origin(source) == origin(base_url)
    document = Document.load(source, secrets.headers if is_own else {})
    secrets = secrets.with_schemes(credentials or {}, document.security_schemes)
    sender_for = cache(partial(HttpSender, credentials=secrets, timeout=timeout))
    overrides, omit = overrides or {}, tuple(omit)

    tools, taken, known = Tools(), {names.FIND_TOOLS}, set[str]()
    for operation, servers in _operations(document, secrets, tools.skipped):
        name = names.unique(names.tool_name(prefix + (operation.id or _name_for(operation))), taken)
        taken.add(name)
        known.update(keys := (str(operation), operation.id, name))
        if include and not include(operation):
            continue
        hints = dict(as_map(operation.spec.get("x-agent")))
        for key in keys:
            hints.update(overrides.get(key, {}))
        if hints.get("effect") == HIDDEN:
            tools.skipped.append(Skipped(str(operation), "It is hidden."))
            continue
        try:
            fields = {**_described(operation, name, group), **hinted(hints, omit, prefix)}
        except SourceError as error:
            _skip(tools.skipped, str(operation), error)
            continue
        run = partial(_run, operation, send or sender_for(base_url or document.server(servers)))
        tools.append(
            Tool(
                name=name,
                run=run,
                load_schema=operation.schema,
                load_returns=operation.returns,
                operation=operation,
                **fields,
            )
        )
    check_overrides(overrides, known | {skipped.operation for skipped in tools.skipped})
    return tools


async def _run(
    operation: Operation,
    default: Sender,
    arguments: Arguments,
    send: Sender | None,
    headers: Mapping[str, str],
) -> Result:
    try:
        return _result_of(await (send or default)(operation.request(arguments, headers)))
    except Undelivered as error:
        return Result(ok=False, data=str(error))


def _result_of(response: Response) -> Result:
    headers = {name.lower(): value for name, value in response.headers.items()}
    data = _decode(response.body, headers.get("content-type", "")) if response.body else None
    return Result(200 <= response.status < 300, data, response.status, headers)


def _decode(body: bytes, content_type: str) -> object:
    header = Message()
    header["Content-Type"] = content_type
    try:
        text = body.decode(header.get_content_charset() or "utf-8-sig")
    except (UnicodeDecodeError, LookupError):
        return {"content_type": content_type, "bytes": len(body)}
    if "json" not in content_type:
        return json_or_text(text)
    try:
        return from_json(text, allow_inf_nan=False)
    except ValueError:
        return text


def _operations(
    document: Document, secrets: Credentials, skipped: list[Skipped]
) -> Iterator[tuple[Operation, Any]]:
    keys = (s.get("name") for s in document.security_schemes.values() if s.get("type") == "apiKey")
    secret_names = {str(name).lower() for name in (*keys, *secrets.headers, *secrets.query)}
    for path, node in document.paths.items():
        try:
            item = document.follow(node)
        except SourceError as error:
            _skip(skipped, str(path), error)
            continue
        for method, spec in operations_of(item):
            try:
                operation = Operation(
                    document, method, str(path), spec, item.get("parameters"), secret_names
                )
            except SourceError as error:
                _skip(skipped, f"{method} {path}", error)
            else:
                yield operation, operation.spec.get("servers") or item.get("servers")


def _skip(skipped: list[Skipped], operation: str, error: SourceError) -> None:
    log.warning("%s is not a tool. %s", operation, error)
    skipped.append(Skipped(operation, str(error)))


def _described(operation: Operation, name: str, group: str | None) -> dict[str, Any]:
    summary = names.clip(str(operation.spec.get("summary") or ""), names.MAX_DESCRIPTION)
    text = names.prose(str(operation.spec.get("description") or ""), names.MAX_DESCRIPTION)
    if summary and not text.lower().startswith(summary.lower().rstrip(".")):
        text = f"{summary.rstrip('.')}. {text}"
    if operation.spec.get("deprecated") is True:
        text = f"Deprecated. {text}"
    return {
        "description": names.clip(text, names.MAX_DESCRIPTION) or str(operation),
        "title": names.clip(summary, 80).rstrip(".") or names.title(name),
        "group": group or next(iter(operation.tags), ""),
        "effect": Effect.READ if operation.method in _READS else Effect.CONFIRM,
    }


def _name_for(operation: Operation) -> str:
    """`GET /users/{id}/posts` is `get_users_posts`, and `GET /users/{id}` is `get_users_by_id`."""
    *parents, last = operation.path.strip("/").split("/")
    steps = [step for step in parents if not step.startswith("{")]
    return "_".join([operation.method.lower(), *steps, re.sub(r"\{(.*?)\}", r"by_\1", last)])


def _check_address(base_url: str) -> None:
    parts = urlsplit(base_url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.username:
        raise SourceError(
            "base_url must be like https://api.example.com/v1. "
            "Give a key or password in `headers`, `query` or `credentials`."
        )
