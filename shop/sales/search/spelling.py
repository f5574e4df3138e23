"""Typos. A real word is never one: who asks for a skirt is not shown a shirt."""

from collections.abc import Iterable
from functools import cache
from itertools import groupby

from rapidfuzz import process
from rapidfuzz.distance import OSA
from spellchecker import SpellChecker

from shop.sales.search import languages
from shop.sales.search.words import fold

SHORTEST, LONGEST = 4, 20
#: A word of this length may have two slips.
LONG = 7
MAX_TYPOS = 3


def is_doubtful(word: str) -> bool:
    """Whether a folded word could be a typo, should the shop not have it."""
    if not (SHORTEST <= len(word) <= LONGEST and word.isalpha()):
        return False
    return f" {word} " not in _dictionary(languages.code()).get(word[:2], "")


def guesses(word: str, vocabulary: Iterable[str], most: int = 2) -> dict[str, int]:
    """The words that may be meant, each with its number of slips."""
    known, found, most = sorted(vocabulary), dict[str, int](), most if len(word) >= LONG else 1
    # The shop may have the word only in the singular, or only in the plural.
    for form in (word, word.removesuffix("s"), f"{word}s"):
        near = process.extract(form, known, scorer=OSA.distance, score_cutoff=most)
        found |= {each: int(slips) for each, slips, _at in near if slips < found.get(each, 3)}
    return found


@cache
def _dictionary(code: str) -> dict[str, str]:
    """A string of words for each first two letters: a set takes far more memory."""
    words = SpellChecker(language=code) if code in SpellChecker.languages() else ()
    by_start = groupby(sorted(map(fold, words)), key=lambda word: word[:2])
    return {start: f" {' '.join(group)} " for start, group in by_start}
