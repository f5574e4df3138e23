"""A write whose preview is the write itself, undone."""

from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.db.models import Model, QuerySet
from django.urls import URLPattern, path

from shop.api.endpoints import Endpoint, Spec
from shop.api.previews import Preview
from shop.core import callouts, preview_etag


class WithPreview(Endpoint):
    """Its operation's method returns a `Preview` while it is `previewing`."""

    previewing = False

    @classmethod
    def routes(cls, route: str) -> list[URLPattern]:
        """The operation at this path, and its preview beneath it."""
        return [path(route, cls.as_view()), path(f"{route}preview/", cls.as_view(previewing=True))]

    @property
    def spec(self) -> Spec | None:
        spec = super().spec
        return spec and (spec.of_preview() if self.previewing else spec.with_preview())


class PreviewedEndpoint(WithPreview):
    """Its operation's method makes the change, and returns the row and a `Preview` of it."""

    #: Where the row to answer with is read from.
    queryset: QuerySet[Any]

    def perform(self, method: Callable[[], Any]) -> object:
        if self.previewing:
            preview = callouts.atomic(lambda: self._rehearse(method))
            self.offer(preview.fingerprint)
            return preview
        return self.queryset.get(pk=self.write(lambda: self._as_agreed(method)))

    def _rehearse(self, method: Callable[[], tuple[Model, Preview]]) -> Preview:
        _row, preview = method()
        transaction.set_rollback(True)
        return preview

    def _as_agreed(self, method: Callable[[], tuple[Model, Preview]]) -> Model:
        row, preview = method()
        preview_etag.require(self.agreed, preview.fingerprint)
        return row
