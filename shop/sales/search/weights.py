"""How much a term says about a text. Whole numbers, so that every database ranks alike."""

from collections import Counter
from collections.abc import Iterable
from math import log

from shop.sales.search import words

#: A field's first mention of a term is worth between one and two times this, times its boost.
UNIT = 100


def weigh(text: str, boost: float, *, prose: bool = False) -> dict[str, int]:
    """Repeats count for less and less, and a term counts for more in a short text."""
    counts = Counter(words.terms(text, prose=prose))
    worth = UNIT * boost * (1 + 1 / max(len(counts), 1) ** 0.5)
    roots = dict.fromkeys(words.roots(text), round(UNIT * boost / 4))
    return roots | {term: round(worth * (1.5 - 0.5 / count)) for term, count in counts.items()}


def combine(fields: Iterable[dict[str, int]]) -> Counter[str]:
    total: Counter[str] = Counter()
    for weights in fields:
        total.update(weights)
    return total


def rarity(count: int, among: int) -> int:
    """How much more a term tells for being in only `count` texts."""
    return round(10 * log(2 + among / count))
