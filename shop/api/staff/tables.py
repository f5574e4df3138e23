"""Tables that staff keep by hand."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.contrib.auth import get_permission_codename
from django.db.models import QuerySet
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.viewsets import ViewSetMixin

from shop.api.endpoints import Endpoint, Spec
from shop.api.paging import PageQuery, paginate
from shop.api.staff import records

#: For each action: the end of its operation's id, and the permission that it needs.
ACTIONS = {
    "list": ("list", "view"),
    "retrieve": ("retrieve", "view"),
    "create": ("create", "add"),
    "partial_update": ("update", "change"),
    "destroy": ("delete", "delete"),
}


class SearchQuery(PageQuery):
    q = records.text_filter("Part of its name or code.")


class TableViewSet(ViewSetMixin, Endpoint):
    """List, retrieve, create, update and delete, each behind the model's own permission."""

    queryset: QuerySet[Any]
    serializer_class: type[Serializer]
    #: For the list, where its rows are shorter.
    row_serializer_class: type[Serializer] | None = None
    search_field = "name"
    #: By the end of an operation's id: its title, its description, and then its examples.
    words: Mapping[str, Sequence[str]]
    choices: Mapping[str, str] = {}
    lookup_url_kwarg, lookup_value_converter = "id", "int"

    @property
    def spec(self) -> Spec | None:
        if (action := self.action_map.get((self.request.method or "").lower())) is None:
            return None
        verb, right = ACTIONS[action]
        title, description, *examples = self.words[verb]
        meta, serializer = self.queryset.model._meta, self.serializer_class
        body = serializer if right in ("add", "change") else None
        choices = {"id": f"{self.basename}_list"} if self.detail else {}
        hints = {"choices": {**choices, **(self.choices if body else {})}, "examples": examples}
        rows = (self.row_serializer_class or serializer)(many=True)
        return Spec(
            f"{self.basename}_{verb}",
            title,
            description,
            access=f"{meta.app_label}.{get_permission_codename(right, meta)}",
            query=SearchQuery if verb == "list" else None,
            body=body,
            response={"list": rows, "delete": None}.get(verb, serializer),
            status=201 if verb == "create" else 200,
            hints={key: hint for key, hint in hints.items() if hint},
        )

    def list(self, request: Request) -> Response:
        return self.respond(paginate(self, self.search(self.query.get("q", ""))))

    def search(self, text: str) -> QuerySet[Any]:
        return self.queryset.filter(**{f"{self.search_field}__icontains": text})

    def retrieve(self, request: Request, id: int) -> Response:
        return self.respond(records.find(self.queryset, id))

    def create(self, request: Request) -> Response:
        made = self.write(lambda: records.store(self.queryset.model(), self.data))
        return self.retrieve(request, made)

    def partial_update(self, request: Request, id: int) -> Response:
        self.write(lambda: records.store(records.locked(self.queryset.model, id), self.data))
        return self.retrieve(request, id)

    def destroy(self, request: Request, id: int) -> Response:
        return self.respond(self.write(lambda: records.remove(self.queryset.model, id)))
