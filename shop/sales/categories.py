"""The tree of categories."""

from collections import defaultdict
from collections.abc import Iterable

from shop.sales.models import Category
from shop.sales.search.words import fold


class Tree:
    """All categories, read in one query."""

    def __init__(self) -> None:
        self._by_id = {category.pk: category for category in Category.objects.order_by()}
        self._children: dict[int | None, list[Category]] = defaultdict(list)
        # Sorted here, because databases disagree on the order of letters.
        for category in sorted(self._by_id.values(), key=lambda c: (fold(c.name), c.pk)):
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
