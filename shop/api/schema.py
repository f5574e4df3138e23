"""How the OpenAPI document is drawn from the endpoints."""

from typing import Any

from django.utils import translation
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.openapi import AutoSchema


class Generator(SchemaGenerator):
    def get_schema(self, request: Any = None, public: bool = False) -> Any:
        """In English whatever the shop speaks: a field's help may come from a model's."""
        with translation.override(None):
            return super().get_schema(request, public)  # type: ignore[no-untyped-call]


class Schema(AutoSchema):
    def get_tags(self) -> list[str]:
        tag = getattr(self.view, "tag", None)
        return [tag] if tag else super().get_tags()

    def _is_list_view(self, serializer: object = None) -> bool:
        # Each list declares its own envelope.
        return False
