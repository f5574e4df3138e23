"""Categories by their paths, made as they are needed."""

from itertools import chain, count

from django.utils.text import slugify

from shop.sales.importing.listings import CategoryPath
from shop.sales.models import Category


class Categories:
    def __init__(self) -> None:
        rows = Category.objects.order_by("-pk").values_list("pk", "parent", "name", "slug")
        self._ids: dict[tuple[int | None, str], int] = {
            (parent, name.casefold()): pk for pk, parent, name, _slug in rows
        }
        self._slugs = {slug for *_rest, slug in rows}
        self._places: dict[int | None, tuple[int | None, str]] = {
            pk: (parent, name) for pk, parent, name, _slug in rows
        }

    def path(self, pk: int | None) -> CategoryPath:
        if pk not in self._places:
            return ()
        parent, name = self._places[pk]
        return (*self.path(parent), name)

    def find(self, path: CategoryPath) -> int | None:
        pk = None
        for name in path:
            if (pk := self._ids.get((pk, name.casefold()))) is None:
                break
        return pk

    def make(self, path: CategoryPath) -> int:
        parent = self.make(path[:-1]) if len(path) > 1 else None
        key = (parent, path[-1].casefold())
        if key not in self._ids:
            slug = self._free_slug(path)
            self._ids[key] = Category.objects.create(name=path[-1], slug=slug, parent_id=parent).pk
            self._places[self._ids[key]] = parent, path[-1]
            self._slugs.add(slug)
        return self._ids[key]

    def _free_slug(self, path: CategoryPath) -> str:
        """The first that is free of shirts, women-shirts, women-shirts-2 and so on."""
        short, long = (
            slugify(" ".join(path[-depth:]), allow_unicode=True)[:140] or "category"
            for depth in (1, 2)
        )
        slugs = chain([short, long], (f"{long}-{number}" for number in count(2)))
        return next(slug for slug in slugs if slug not in self._slugs)
