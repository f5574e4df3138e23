"""A write whose preview is the write itself, undone. For an order, use `OrderActions`."""

from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.db.models import Model, QuerySet
from django.urls import URLPattern, path
from rest_framework.serializers import Serializer

from shop.api.endpoints import Endpoint, operation
from shop.api.previews import Preview, PreviewSerializer
from shop.core import preview_etag

#: Makes the change, given the path's id. Returns the row to answer with, and what was done.
Apply = Callable[[Endpoint, int], tuple[Model, Preview]]


def previewed(
    apply: Apply,
    name: str,
    route: str,
    *,
    group: str,
    rows: QuerySet[Any],
    response: type[Serializer],
    shared: dict[str, Any],
    **agent: Any,
) -> list[URLPattern]:
    """The operation, which `apply`'s docstring describes, and its preview.

    `shared` is what both take: `title`, `access` and any `body`.
    """

    class Perform(Endpoint):
        tag = group

        @operation(
            name,
            description=apply.__doc__,
            response=response,
            preview=f"{name}_preview",
            **shared,
            **agent,
        )
        def post(self, id: int) -> object:
            return rows.get(pk=self.write(lambda: self.run(id)))

        def run(self, id: int) -> Model:
            row, done = apply(self, id)
            preview_etag.require(self.agreed, done.fingerprint)
            return row

    class Rehearse(Endpoint):
        tag = group

        @operation(
            f"{name}_preview",
            description=f"What {name} would do.",
            response=PreviewSerializer,
            effect="read",
            card="preview",
            listed=False,
            **shared,
        )
        def post(self, id: int) -> Preview:
            with transaction.atomic():
                _row, done = apply(self, id)
                transaction.set_rollback(True)
            self.offer(done.fingerprint)
            return done

    return [path(route, Perform.as_view()), path(f"{route}preview/", Rehearse.as_view())]
