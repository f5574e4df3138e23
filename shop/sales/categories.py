"""The tree of categories."""

from collections import defaultdict
from collections.abc import Iterable

from django.utils.translation import gettext as _

from shop.core.errors import Invalid
from shop.sales.models import Category
from shop.sales.search.words import fold


def _place(category: Category) -> tuple[bool, int, str, int]:
    """Not left to the database, since databases disagree on the order of letters."""
    return category.position is None, category.position or 0, fold(category.name), category.pk


class Tree:
    """All categories, read in one query."""

    def __init__(self) -> None:
        self._by_id = {category.pk: category for category in Category.objects.order_by()}
        self._children: dict[int | None, list[Category]] = defaultdict(list)
        for category in sorted(self._by_id.values(), key=_place):
            self._children[category.parent_id].append(category)

    @property
    def all(self) -> list[Category]:
        """Each category, followed by its descendants."""
        found = []
        waiting = self.children(None)[::-1]
        while waiting:
            found.append(waiting.pop())
            waiting += self.children(found[-1])[::-1]
        return found

    def find(self, slug: str) -> Category | None:
        return next((each for each in self._by_id.values() if each.slug == slug), None)

    def named(self, text: str, field: str) -> Category:
        """By its id or, as staff would say it, its slug or its name."""
        text = text.strip()
        by_id = [each for pk, each in self._by_id.items() if str(pk) == text]
        by_name = [each for each in self._by_id.values() if fold(each.name) == fold(text)]
        by_slug = [each for each in self._by_id.values() if each.slug == text]
        found = by_id or by_slug or by_name
        if len(found) == 1:
            return found[0]
        if not found:
            message = _("There is no category “%s”. Take one from the list of categories.") % text
            raise Invalid("unknown_category", message, field=field)
        which = "; ".join(f"{each.pk}: {self.full_name(each)}" for each in found)
        message = _("Several categories have that name. Give the id of one. %s") % which
        raise Invalid("ambiguous_category", message, field=field)

    def full_name(self, category: Category) -> str:
        return " > ".join(each.name for each in self.path(category))

    def children(self, parent: Category | None) -> list[Category]:
        return list(self._children[parent.pk if parent else None])

    def path(self, category: Category | int) -> list[Category]:
        """From the root down to a category."""
        found: list[Category] = []
        step = self._by_id.get(category if isinstance(category, int) else category.pk)
        while step and step not in found:
            found.insert(0, step)
            step = self._by_id.get(step.parent_id or 0)
        return found

    def with_descendants(self, ids: Iterable[int]) -> set[int]:
        found: set[int] = set()
        waiting = list(ids)
        while waiting:
            if (pk := waiting.pop()) not in found:
                found.add(pk)
                waiting += [child.pk for child in self._children[pk]]
        return found
