"""BM25 over stemmed words."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from agentcore.selection.terms import search_terms

Scores = NDArray[np.float32]

_K1, _B = 1.2, 0.75


class Keywords:
    def __init__(self, texts: Sequence[str]) -> None:
        counts = [Counter(search_terms(text)) for text in texts]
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
        for term in sorted(set(search_terms(text)) & self._postings.keys()):
            rows, weights = self._postings[term]
            scores[rows] += weights
        return scores

    def unknown_share(self, text: str) -> float:
        """The share of the text's words that are in no indexed text."""
        found = set(search_terms(text))
        return len(found - self._postings.keys()) / max(len(found), 1)
