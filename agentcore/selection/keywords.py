"""BM25 over stemmed words."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np
import Stemmer
from numpy.typing import NDArray

from agentcore.names import words

Scores = NDArray[np.float32]

_K1, _B = 1.2, 0.75
_COMMON = frozenset(
    words(
        "a an the and or of to in on at for from with by as is are was were be been it its this "
        "that these those i me my we our you your he she they do does did can could would will "
        "should please what which who how s t m d ll some any there have has had "
        "something anything want need"
    )
)
_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\u0e00-\u0e7f]+")


def terms(text: str) -> list[str]:
    # Scripts without spaces are matched by pairs of characters.
    runs = _UNSPACED.findall(text)
    pairs = [run[n : n + 2] for run in runs for n in range(max(len(run) - 1, 1))]
    letters = unicodedata.normalize("NFKD", _UNSPACED.sub(" ", text))
    plain = re.sub(r"[\u0300-\u036f]", "", letters)
    # A stemmer is not safe to share between threads, and is cheap to make.
    stems: list[str] = Stemmer.Stemmer("english", 0).stemWords(
        [w for w in words(plain) if w not in _COMMON]
    )
    return stems + pairs


class Keywords:
    def __init__(self, texts: Sequence[str]) -> None:
        counts = [Counter(terms(text)) for text in texts]
        mean_length = sum(count.total() for count in counts) / max(len(counts), 1) or 1
        found: dict[str, list[tuple[int, float]]] = {}
        for row, count in enumerate(counts):
            damping = _K1 * (1 - _B + _B * count.total() / mean_length)
            for term, times in count.items():
                found.setdefault(term, []).append((row, times / (times + damping)))
        self._size = len(texts)
        self._postings = {}
        for term, hits in found.items():
            rarity = math.log(1 + (len(texts) - len(hits) + 0.5) / (len(hits) + 0.5))
            rows, weights = zip(*hits, strict=True)
            self._postings[term] = np.array(rows), rarity * np.array(weights, np.float32)

    def score(self, text: str) -> Scores:
        scores = np.zeros(self._size, np.float32)
        for term in sorted(set(terms(text)) & self._postings.keys()):
            rows, weights = self._postings[term]
            scores[rows] += weights
        return scores

    def unknown_share(self, text: str) -> float:
        """The share of the text's words that are in no indexed text."""
        found = set(terms(text))
        return len(found - self._postings.keys()) / max(len(found), 1)
