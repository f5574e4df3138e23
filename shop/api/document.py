"""The OpenAPI document, drawn once for each format. It is the same for everyone."""

from functools import cache
from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from drf_spectacular.views import SpectacularAPIView
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request


@extend_schema(exclude=True)
class Document(SpectacularAPIView):
    def get(self, request: Request, *args: object, **kwargs: object) -> HttpResponse:
        renderer: Any = type(request.accepted_renderer)
        name = f'inline; filename="openapi.{renderer.format}"'
        kind = f"{renderer.media_type}; charset=utf-8"
        return HttpResponse(_drawn(renderer), kind, headers={"Content-Disposition": name})


@cache
def _drawn(renderer: type[BaseRenderer]) -> bytes | str:
    document = Document.generator_class().get_schema(public=True)
    return renderer().render(document, renderer_context={})
