"""Which options are worth offering as filters of a list, and with which values.

"Size" is a shirt's letter, a shoe's number and a pan's width. It filters well only where the
products that have it mean the same by it.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from shop.sales import options
from shop.sales.search.words import fold

MAX_OPTIONS, MAX_VALUES = 12, 40
#: The share of a list's products that must have an option.
SOME = 0.25
#: The share that counts as all of them.
NEARLY_ALL = 0.75


@dataclass
class _Option:
    name: str
    #: By folded value: how it is spelt, and the products that have it.
    spellings: dict[str, str] = field(default_factory=dict)
    holders: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))

    def products(self, values: Iterable[str]) -> set[int]:
        return set().union(*(self.holders[each] for each in values))


def suiting(variants: Iterable[tuple[int, str | None, str]]) -> dict[str, list[str]]:
    """From each variant's product, that product's category, and the variant's options as JSON.

    The options that most products have come first.
    """
    categories, alike = {}, defaultdict(set)
    for product, category, pairs in variants:
        categories[product] = category
        alike[pairs].add(product)
    found: dict[str, _Option] = {}
    # Sorted, so that every database shows the same spelling of "Blue" and "blue".
    for pairs in sorted(alike):
        for name, folded_name, value, folded in _read(pairs):
            option = found.get(folded_name) or found.setdefault(folded_name, _Option(name))
            option.spellings.setdefault(folded, value)
            option.holders[folded] |= alike[pairs]
    ranked = sorted(found.values(), key=lambda each: -len(each.products(each.holders)))
    offered = [(each.name, kept) for each in ranked if (kept := _values(each, categories))]
    return dict(offered[:MAX_OPTIONS])


def _values(option: _Option, categories: dict[int, str | None]) -> list[str]:
    values, having, total = list(option.holders), option.products(option.holders), len(categories)
    if len(having) < SOME * total or len(having) == 1 < total - 1:
        return []
    # One kind of product may well come in M and in 12.
    kind, count = Counter(categories[each] for each in having).most_common(1)[0]
    if kind and count >= NEARLY_ALL * total:
        values = [x for x in values if any(categories[pk] == kind for pk in option.holders[x])]
    elif total > 2:
        by_scale = defaultdict(list)
        for each in values:
            by_scale[_scale(each)].append(each)
        values = max(by_scale.values(), key=lambda scale: len(option.products(scale)))
        if len(option.products(values)) < NEARLY_ALL * len(having):
            return []
    if len(values) > MAX_VALUES:
        values.sort(key=lambda each: -len(option.holders[each]))
        values = [each for each in values if len(option.holders[each]) > 1] or values
    return sorted((option.spellings[x] for x in values[:MAX_VALUES]), key=options.natural_order)


def _scale(value: str) -> str | None:
    """The unit of a number, which is empty for a bare one. None for a word."""
    measure = re.match(r"[0-9][^a-z]*([a-z]*)", value)
    return measure[1] if measure and options.letter_size(value) is None else None


@lru_cache(maxsize=10_000)
def _read(pairs: str) -> list[tuple[str, str, str, str]]:
    return [(name, fold(name), value, fold(value)) for name, value in json.loads(pairs)]
