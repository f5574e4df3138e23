"""Where drf-spectacular had nothing to go on, and where a result holds a secret."""

from collections.abc import Iterator
from typing import Any

from rest_framework.generics import GenericAPIView
from rest_framework.viewsets import ViewSetMixin

from agentcore.drf.site import Site
from agentcore.openapi.document import as_map
from agentcore.tool import Tool

_WITH_BODY = ("POST", "PUT", "PATCH")


def schema_warnings(site: Site, tool: Tool) -> Iterator[str]:
    """A sentence for each part of the tool's schema that is missing or doubtful."""
    assert tool.operation
    spec, method = tool.operation.spec, tool.operation.method
    body = _schema_in(spec.get("requestBody"))
    answers = {code: _schema_in(each) for code, each in as_map(spec.get("responses")).items()}
    # A view with no serializer gets a 200 with no body. One that means to say nothing says 204.
    unknown = "200" in answers and not as_map(spec["responses"]["200"]).get("content")
    if unknown:
        yield "Its result has no schema."
    for name in sorted(set(_field_names(tool.returns)) - tool.secret):
        if tool.is_secret(name):
            yield f"Its result's `{name}` is masked. Name it under `secret`, or else `reveal`."
    if method not in _WITH_BODY:
        return
    is_guessed = str(tool.operation) in site.guessed
    if not body and (unknown or is_guessed):
        yield "Its request has no schema, so it is sent with no body."
    elif body.get("type") == "object" and not body.get("properties"):
        yield "Its request names no fields."
    elif _component(body) and _component(body) in map(_component, answers.values()):
        views = [callback.cls for callback in site.views_of(tool.operation)]  # type: ignore[attr-defined]
        if any(hasattr(v, "serializer_class") and not issubclass(v, GenericAPIView) for v in views):
            yield "Its request and its result are both guessed from `serializer_class`."
        elif is_guessed and any(issubclass(view, ViewSetMixin) for view in views):
            yield "Its request is guessed from the view set's `serializer_class`."


def _field_names(schema: Any) -> Iterator[str]:
    """Of those fields, at any depth, that can hold a secret."""
    schema = as_map(schema)
    for name, part in as_map(schema.get("properties")).items():
        if as_map(part).get("type") not in ("boolean", "number"):
            yield name
        yield from _field_names(part)
    for part in (schema.get("items"), *schema.get("anyOf", ()), *schema.get("oneOf", ())):
        if part:
            yield from _field_names(part)


def _schema_in(part: Any) -> dict[str, Any]:
    media = next(iter(as_map(as_map(part).get("content")).values()), None)
    return as_map(as_map(media).get("schema"))


def _component(schema: dict[str, Any]) -> str:
    name = str(schema.get("$ref", "")).rpartition("/")[2]
    return name.removeprefix("Patched").removesuffix("Request")
