"""Lists: `{"results": [...], "next": URL}`. There is no count, which would grow with the table."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.utils.urls import replace_query_param

from shop.api.endpoints import Endpoint


class PageQuery(serializers.Serializer):
    page = serializers.IntegerField(min_value=1, max_value=100_000, default=1)
    limit = serializers.IntegerField(min_value=1, max_value=100, default=20)


@cache
def page_of(row: type[serializers.Serializer]) -> type[serializers.Serializer]:
    """The serializer of a list of `row`."""
    fields = {"results": row(many=True), "next": serializers.URLField(allow_null=True)}
    name = row.__name__.removesuffix("Serializer")
    return type(f"{name}PageSerializer", (serializers.Serializer,), fields)


def paginate(view: Endpoint, rows: QuerySet[Any] | Sequence[Any]) -> dict[str, Any]:
    """The page of `rows` that the view's `PageQuery` asks for."""
    limit = view.query["limit"]
    start = (view.query["page"] - 1) * limit
    found = list(rows[start : start + limit + 1])
    return {"results": found[:limit], "next": next_url(view) if len(found) > limit else None}


def whole(rows: Any) -> dict[str, Any]:
    """A list that is always short."""
    return {"results": rows, "next": None}


def next_url(view: Endpoint) -> str:
    return replace_query_param(view.request.build_absolute_uri(), "page", view.query["page"] + 1)
