"""The operations on a table that staff keep by hand, declared once."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.contrib.auth import get_permission_codename
from django.db.models import Model, QuerySet
from django.urls import URLPattern, path
from rest_framework.serializers import Serializer

from shop.api.endpoints import Endpoint, operation
from shop.api.paging import PageQuery, page_of, paginate
from shop.api.staff import records

#: An operation's title, its description, and then its examples.
Words = Sequence[str]


class SearchQuery(PageQuery):
    q = records.text_filter("Part of its name or code.")


@dataclass(frozen=True)
class Table:
    """List, retrieve, create, update and delete, each behind the model's own permission."""

    route: str
    tag: str
    rows: QuerySet[Any]
    serializer: type[Serializer]
    #: The field that the list's `q` looks in.
    searched: str
    #: By operation: "list", "retrieve", "create", "update" and "delete".
    words: Mapping[str, Words]
    #: For the list, where its rows are shorter than `serializer`'s.
    row: type[Serializer] | None = None
    choices: Mapping[str, str] = field(default_factory=dict)

    @property
    def urlpatterns(self) -> list[URLPattern]:
        rows, serializer, searched = self.rows, self.serializer, self.searched
        model: type[Model] = rows.model
        writes = {"body": serializer, "response": serializer}

        class Many(Endpoint):
            tag = self.tag

            @self._operation(
                "list", "view", query=SearchQuery, response=page_of(self.row or serializer)
            )
            def get(self) -> dict[str, Any]:
                text = self.query.get("q", "")
                return paginate(self, rows.filter(**{f"{searched}__icontains": text}))

            @self._operation("create", "add", status=201, **writes)
            def post(self) -> object:
                return records.find(rows, self.write(lambda: records.store(model(), self.data)))

        class One(Endpoint):
            tag = self.tag

            @self._operation("retrieve", "view", response=serializer)
            def get(self, id: int) -> object:
                return records.find(rows, id)

            @self._operation("update", "change", **writes)
            def patch(self, id: int) -> object:
                self.write(lambda: records.store(records.locked(model, id), self.data))
                return records.find(rows, id)

            @self._operation("delete", "delete")
            def delete(self, id: int) -> None:
                self.write(lambda: records.remove(model, id))

        return [
            path(f"{self.route}/", Many.as_view()),
            path(f"{self.route}/<int:id>/", One.as_view()),
        ]

    def _operation(
        self, verb: str, action: str, **options: Any
    ) -> Callable[[Any], Callable[..., Any]]:
        meta = self.rows.model._meta
        name = f"staff_{self.route.replace('-', '_')}"
        title, description, *examples = self.words[verb]
        choices = {} if verb in ("list", "create") else {"id": f"{name}_list"}
        if "body" in options:
            choices |= self.choices
        hints: dict[str, Any] = {"choices": choices, "examples": examples}
        return operation(
            f"{name}_{verb}",
            title,
            access=f"{meta.app_label}.{get_permission_codename(action, meta)}",
            description=description,
            **options,
            **{key: hint for key, hint in hints.items() if hint},
        )
