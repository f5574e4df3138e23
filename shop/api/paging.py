"""Lists: `{"results": [...], "next": URL}`. There is no count, which would grow with the table."""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol

from rest_framework import serializers
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param


class PageQuery(serializers.Serializer):
    page = serializers.IntegerField(min_value=1, max_value=100_000, default=1)
    limit = serializers.IntegerField(min_value=1, max_value=100, default=20)


class Asking(Protocol):
    """A request for a page, with its validated `PageQuery`."""

    request: Request

    @property
    def query(self) -> Mapping[str, Any]: ...


class Sliced(Protocol):
    def __getitem__(self, page: slice, /) -> Iterable[Any]: ...


def paginate(view: Asking, rows: Sliced) -> dict[str, Any]:
    """The page of `rows` that the view's `PageQuery` asks for."""
    limit = view.query["limit"]
    start = (view.query["page"] - 1) * limit
    found = list(rows[start : start + limit + 1])
    return {"results": found[:limit], "next": next_url(view) if len(found) > limit else None}


def whole(rows: Any) -> dict[str, Any]:
    """A list that is always short."""
    return {"results": rows, "next": None}


def next_url(view: Asking) -> str:
    return replace_query_param(view.request.build_absolute_uri(), "page", view.query["page"] + 1)


class Envelope(BasePagination):
    """A list's shape, for an `Endpoint`, which declares its own query."""

    def get_paginated_response_schema(self, schema: Any) -> dict[str, Any]:
        link = {"type": ["string", "null"], "format": "uri"}
        properties = {"results": schema, "next": link}
        return {"type": "object", "properties": properties, "required": ["next", "results"]}


class Pagination(Envelope):
    """The same lists from DRF's generic views."""

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        asked = PageQuery(data=request.query_params)
        asked.is_valid(raise_exception=True)
        self.request, self.query = request, asked.validated_data
        self.page = paginate(self, queryset)
        return list(self.page["results"])

    def get_paginated_response(self, data: Any) -> Response:
        return Response(self.page | {"results": data})

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        fields: Mapping[str, Any] = PageQuery().fields
        return [
            {
                "name": name,
                "in": "query",
                "schema": {
                    "type": "integer",
                    "maximum": field.max_value,
                    "minimum": field.min_value,
                    "default": field.default,
                },
            }
            for name, field in fields.items()
        ]
