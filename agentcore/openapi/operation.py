"""One operation: its flat arguments, and the HTTP request that they make. No I/O happens here."""

import re
from collections.abc import Mapping, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from agentcore.errors import Fault, InvalidCall, SourceError
from agentcore.http import Request
from agentcore.names import argument_name, unique
from agentcore.openapi.bodies import Body, is_json
from agentcore.openapi.document import Document, as_list, as_map
from agentcore.openapi.styles import Style, escape
from agentcore.schemas import Schema, types_of

_PLACES = ("path", "query", "querystring", "header", "cookie")
_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_HEADER_TEXT = re.compile(r"[\x20-\x7e]*")
_SENDERS_HEADERS = re.compile(
    r"accept(-encoding)?|content-(type|length)|(proxy-)?authorization|cookie|host|connection"
    r"|transfer-encoding|forwarded|x-forwarded-.*|x-http-method-override|x-[cx]srf-?token"
    r"|idempotency-key|if-match"
)
_CREDENTIAL = re.compile(r"(x[-_])?(api[-_]?(key|token)|(access|auth)[-_]?token)")


@dataclass(frozen=True, slots=True)
class _Layout:
    """Where each argument goes."""

    schema: Schema
    parameters: dict[str, Schema]
    fields: dict[str, str]
    """Arguments that are fields of the body, and their names there."""
    whole_body: str | None
    body_schema: Schema


class Operation:
    """Raises `SourceError` if the document does not say enough to make a request."""

    def __init__(
        self, document: Document, method: str, path: str, spec: Any, shared: Any, secret: Set[str]
    ) -> None:
        self._document, self._secret = document, secret
        self.method, self.path = method, path
        self.spec = document.follow(spec)
        """The operation object, as the document has it."""
        self.id = str(self.spec.get("operationId") or "")
        self.tags = tuple(map(str, as_list(self.spec.get("tags"))))
        if not path.startswith("/"):
            raise SourceError("Its path does not start with a slash.")

        declared = {}
        for node in as_list(shared) + as_list(self.spec.get("parameters")):
            parameter = document.follow(node)
            name, place = parameter.get("name"), parameter.get("in")
            if not isinstance(name, str) or place not in (*_PLACES, "body", "formData"):
                raise SourceError("One of its parameters has no `name`, or no valid `in`.")
            declared[place, name] = parameter
        placeholders = _PLACEHOLDER.findall(path)
        for name in placeholders:
            declared.setdefault(("path", name), {"name": name, "in": "path", "type": "string"})
        self._parameters = [
            p for (place, name), p in declared.items() if place != "path" or name in placeholders
        ]
        self._body = Body.of(document, self.spec, self._parameters)
        self.headers = frozenset(name.lower() for place, name in declared if place == "header")
        """The header parameters that it declares, in lower case."""

    def __repr__(self) -> str:
        return f"{self.method} {self.path}"

    @property
    def idempotent(self) -> bool:
        """Whether it declares `Idempotency-Key`, so that a call may be sent again."""
        return "idempotency-key" in self.headers

    @property
    def conditional(self) -> bool:
        return "if-match" in self.headers

    def schema(self) -> Schema:
        return self._document.inputs.with_defs(self._layout.schema)

    def returns(self) -> Schema | None:
        outputs = self._document.outputs
        responses = {str(code): r for code, r in as_map(self.spec.get("responses")).items()}
        for code in sorted(code for code in responses if code.startswith("2")) or ["default"]:
            try:
                response = self._document.follow(responses.get(code))
            except SourceError:
                continue
            content = as_map(response.get("content")).items()
            media = next((as_map(m) for kind, m in content if is_json(str(kind))), response)
            if "schema" in media:
                return outputs.with_defs(outputs.opened(media["schema"]))
        return None

    def request(
        self, arguments: Mapping[str, Any], headers: Mapping[str, str] | None = None
    ) -> Request:
        """The request for checked `arguments`. Raises `InvalidCall` for a value that would
        take it to another path, or break out of a header."""
        segments: dict[str, str] = {}
        query: list[str] = []
        cookies: list[str] = []
        sent: dict[str, str] = {}
        for argument, parameter in self._layout.parameters.items():
            value, name, place = arguments.get(argument), parameter["name"], parameter["in"]
            if value is None and place != "path":
                continue
            style = Style.of(parameter, place, is_swagger=self._document.is_swagger)
            if place == "path":
                segments[name] = _inside_path(argument, style.segment(name, value))
            elif place == "header":
                sent[name] = _inside_header(argument, style.header(value))
            elif place == "cookie":
                cookies += self._assignments(argument, style.pairs(name, value))
            elif place == "query":
                query += self._assignments(argument, style.pairs(name, value))
            elif isinstance(value, dict) and style.name != "json":
                query += self._assignments(argument, Style("form", True).pairs(name, value))
            else:
                query.append(escape(style.header(value)))
        if cookies:
            sent["Cookie"] = "; ".join(cookies)
        body = b""
        if self._body and (content := self._body_value(arguments)):
            sent["Content-Type"], body = self._body.render(content[0], self._layout.body_schema)
        # Some documents tell operations apart by a fixed query or a fragment in the path.
        template, _, fixed_query = self.path.partition("#")[0].partition("?")
        fixed = [_PLACEHOLDER.sub(lambda m: segments[m[1]], fixed_query)] if fixed_query else []
        path = self._fill(template, segments)
        return Request(
            self.method, path, "&".join(fixed + query), {**sent, **(headers or {})}, body
        )

    def _fill(self, template: str, segments: Mapping[str, str]) -> str:
        path = _PLACEHOLDER.sub(lambda match: segments[match[1]], template)
        # Many servers decode %2F before they route, and would run the other operation.
        if "%2F" in path and self._document.has_other_route(unquote(path), self.path):
            raise InvalidCall([Fault("", "A slash in a path argument leads to another operation.")])
        return path

    def _assignments(self, argument: str, pairs: list[tuple[str, str]]) -> list[str]:
        # An exploded object chooses its own names, and must not choose a credential's.
        if any(unquote(name).lower() in self._secret for name, _ in pairs):
            raise InvalidCall([Fault(argument, "must not set a credential")])
        return [f"{name}={text}" for name, text in pairs]

    def _body_value(self, arguments: Mapping[str, Any]) -> tuple[Any] | None:
        layout = self._layout
        if layout.whole_body:
            return (arguments[layout.whole_body],) if layout.whole_body in arguments else None
        fields = {
            layout.fields.get(name, name): value
            for name, value in arguments.items()
            if name not in layout.parameters
        }
        return (fields,) if fields or self.method not in ("GET", "HEAD", "DELETE") else None

    @cached_property
    def _layout(self) -> _Layout:
        properties: dict[str, Schema] = {}
        required: list[str] = []

        def add(name: str, place: str, schema: Schema, is_required: bool) -> str:
            argument = argument_name(name)
            if argument in properties:
                argument = unique(argument_name(f"{place}_{argument}"), properties)
            properties[argument] = schema
            if is_required:
                required.append(argument)
            return argument

        parameters = {
            add(
                p["name"],
                p["in"],
                self._schema_of(p),
                p["in"] == "path" or p.get("required") is True,
            ): p
            for p in self._parameters
            if self._is_argument(p)
        }
        fields, whole_body, body, extras = {}, None, {}, False
        if self._body:
            body = self._body_schema(self._body)
            if _is_plain_object(body):
                needed = body.get("required", ())
                given = {
                    **body["properties"],
                    **{n: {} for n in needed if n not in body["properties"]},
                }
                fields = {add(n, "body", field, n in needed): n for n, field in given.items()}
                extras = body.get("additionalProperties", False)
            else:
                whole_body = add("body", "request", body, self._body.required)
        schema: Schema = {"type": "object", "properties": properties}
        if required:
            schema["required"] = required
        schema["additionalProperties"] = extras
        return _Layout(schema, parameters, fields, whole_body, body)

    def _is_argument(self, parameter: Schema) -> bool:
        name, place = parameter["name"].lower(), parameter["in"]
        if place not in _PLACES or (place == "header" and _SENDERS_HEADERS.fullmatch(name)):
            return False
        return place == "path" or not (name in self._secret or _CREDENTIAL.fullmatch(name))

    def _schema_of(self, parameter: Schema) -> Schema:
        holder = parameter
        if "content" in parameter:
            holder = next(map(as_map, as_map(parameter["content"]).values()), parameter)
        # Swagger 2.0 has a schema's keywords on the parameter itself.
        schema = self._document.inputs.plain(holder.get("schema", holder))
        if description := parameter.get("description"):
            return {**schema, "description": str(description)}
        return schema

    def _body_schema(self, body: Body) -> Schema:
        if not body.is_structured:
            text = f"The request body as {body.media_type} text. {body.description}"
            return {"type": "string", "description": text.strip()}
        schema = self._document.inputs.opened(body.schema)
        return {"description": body.description, **schema} if body.description else schema


def _is_plain_object(schema: Schema) -> bool:
    spans_fields = {
        "anyOf",
        "allOf",
        "not",
        "if",
        "patternProperties",
        "dependentRequired",
        "dependentSchemas",
    }
    return (
        "properties" in schema and "object" in types_of(schema) and spans_fields.isdisjoint(schema)
    )


def _inside_path(argument: str, segment: str) -> str:
    # Some proxies decode before the server does, and Tomcat reads "..;x" as "..".
    climbs = re.search(r"(^|[/\\])\.\.($|[/\\;])", unquote(unquote(segment)))
    if not segment or climbs or "." in unquote(segment).split("/"):
        raise InvalidCall([Fault(argument, 'must not be empty, or hold "." or ".." as a step')])
    return segment


def _inside_header(argument: str, text: str) -> str:
    if not _HEADER_TEXT.fullmatch(text):
        raise InvalidCall([Fault(argument, "goes in a header, so it must be one line of ASCII")])
    return text.strip()
