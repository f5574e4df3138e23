"""How the OpenAPI document is drawn from the endpoints."""

import threading
from collections.abc import Iterator
from typing import Any

from django.utils import translation
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter

from shop.api import examples
from shop.api.errors import ErrorSerializer
from shop.api.specs import Spec
from shop.core.serializers import Money

IDEMPOTENCY_KEY = OpenApiParameter(
    "Idempotency-Key", location="header", description="A repeat with the same key changes nothing."
)
IF_MATCH = OpenApiParameter(
    "If-Match", location="header", description="The preview's ETag. If it has changed: 412."
)

# drf-spectacular imports its extensions' classes on first use, and two threads at that crash it.
_drawing = threading.Lock()


class Generator(SchemaGenerator):
    def get_schema(self, request: Any = None, public: bool = False) -> Any:
        """In English whatever the shop speaks: a field's help may come from a model's."""
        with _drawing, translation.override(None):
            return super().get_schema(request, public)  # type: ignore[no-untyped-call]


class EndpointSchema(AutoSchema):
    """Draws an operation from its `Endpoint`'s spec."""

    view: Any

    def __get__(self, instance: Any, owner: Any) -> Any:
        """One for each view, as DRF's default is: threads would otherwise share its state."""
        schema = super().__get__(instance, owner)
        if schema is self:
            schema = type(self)()
            schema.view = instance
        return schema

    @property
    def spec(self) -> Spec:
        spec: Spec | None = self.view.spec
        assert spec
        return spec

    def is_excluded(self) -> bool:
        return self.view.spec is None

    def get_operation_id(self) -> str:
        return self.spec.name

    def get_summary(self) -> str:
        return str(self.spec.title)

    def get_description(self) -> str:  # type: ignore[override]
        return " ".join(self.spec.description.split())

    def get_tags(self) -> list[str]:
        return [self.view.tag] if self.view.tag else super().get_tags()

    def get_override_parameters(self) -> list[Any]:
        key, tag = self.view.writes and IDEMPOTENCY_KEY, "preview" in self.spec.hints and IF_MATCH
        return [each for each in (self.spec.query, key, tag) if each]

    def get_request_serializer(self) -> Any:
        return self.spec.body

    def get_response_serializers(self) -> Any:
        status = self.spec.status if self.spec.response else 204
        return {status: self.spec.response, "4XX": ErrorSerializer}

    def get_extensions(self) -> dict[str, Any]:
        hints = examples.added_to(self.spec.hints, self.spec.name)
        shown = None if "card" in hints else self.spec.response
        if amounts := {*_amounts(self.get_request_serializer()), *_amounts(shown)}:
            hints["money"] = sorted(amounts)
        return {"x-agent": hints} if hints else {}

    def get_paginated_name(self, serializer_name: str) -> str:
        return f"{serializer_name}Page"


def _amounts(serializer: Any) -> Iterator[str]:
    """The names of its amounts at any depth, which the chat then shows with the currency."""
    serializer = serializer() if isinstance(serializer, type) else serializer
    for name, field in getattr(getattr(serializer, "child", serializer), "fields", {}).items():
        yield from [name] if isinstance(field, Money) else _amounts(field)
