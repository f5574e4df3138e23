"""The tree of categories."""

from collections import defaultdict
from collections.abc import Iterable

from shop.sales.models import Category


class Tree:
    """All categories, read in one query."""

    def __init__(self) -> None:
        self._children: dict[int | None, list[int]] = defaultdict(list)
        for pk, parent in Category.objects.values_list("pk", "parent").order_by():
            self._children[parent].append(pk)

    def with_descendants(self, ids: Iterable[int]) -> set[int]:
        found: set[int] = set()
        waiting = list(ids)
        while waiting:
            if (pk := waiting.pop()) not in found:
                found.add(pk)
                waiting += self._children[pk]
        return found
