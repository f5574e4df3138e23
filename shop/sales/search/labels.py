"""What staff find a product by: the start of any word of its name, brand, handle or SKUs.

A label runs from where a word starts to the next space, without punctuation. "SK-150M" has the
labels sk150m, 150m and m, so that it is found by "sk-15", "SK150" and "150".
"""

import re
from collections.abc import Iterable
from itertools import pairwise

from shop.sales.search import words

#: In characters. Further ones are not compared.
LONGEST = 32
MAX_WORDS = 10

# Where a script has no spaces, a word may start at any character.
_PIECE = re.compile(rf"[{words.UNSPACED}]|\d+|[^\W\d_{words.UNSPACED}]+")


def of(texts: Iterable[str]) -> list[str]:
    found = set()
    for chunk in words.fold(" ".join(texts)).split():
        label = ""
        for piece in reversed(_PIECE.findall(chunk)):
            label = (piece + label)[:LONGEST]
            found.add(label)
    # One that is the start of another would find nothing more.
    ordered = pairwise([*sorted(found), ""])
    return [f"@{label}" for label, after in ordered if not after.startswith(label)]


def asked(text: str) -> list[set[str]]:
    """For each word, the starts of the labels that match it: "mugs" finds a mug too."""
    typed = ("".join(_PIECE.findall(chunk))[:LONGEST] for chunk in words.fold(text).split())
    return [{f"@{x}*", f"@{words.term(x)}*"} for x in dict.fromkeys(typed) if x][:MAX_WORDS]
