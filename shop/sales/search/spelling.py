"""Typos. A real word is never one: who asks for a skirt is not shown a shirt."""

from functools import cache
from itertools import groupby
from string import ascii_lowercase

from spellchecker import SpellChecker

from shop.sales.search import languages
from shop.sales.search.words import fold

SHORTEST, LONGEST = 4, 20


def intended(word: str) -> set[str]:
    """What a folded word may be a slip for: all that is one keystroke away."""
    if not (SHORTEST <= len(word) <= LONGEST and word.isalpha()):
        return set()
    if f" {word} " in _dictionary(languages.code()).get(word[:2], ""):
        return set()
    letters = {*ascii_lowercase, *word}
    found = {word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1)}
    # People seldom miss the first letter, and a short word with one changed is often a brand.
    for at in range(1, len(word) + 1):
        found.update(word[:at] + letter + word[at:] for letter in letters)
        if len(word) > SHORTEST and at < len(word):
            found.update(word[:at] + letter + word[at + 1 :] for letter in ["", *letters])
    # The catalogue may have the word only in the singular.
    return (found | {each.removesuffix("s") for each in found}) - {word}


@cache
def _dictionary(code: str) -> dict[str, str]:
    """A string of words for each first two letters: a set takes far more memory."""
    words = SpellChecker(language=code) if code in SpellChecker.languages() else ()
    by_start = groupby(sorted(map(fold, words)), key=lambda word: word[:2])
    return {start: f" {' '.join(group)} " for start, group in by_start}
