"""Sorts a text into classes that are each given by a few examples: kernel ridge regression.

Fitting is one linear solve, so it is done at start-up. A text that is like no example scores
about 0 in every class, which is what lets "none of these" be an answer.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from agentcore.routing import wording
from agentcore.selection.embedding import Embedder

Numbers = NDArray[np.float32]

# `python -m benchmarks.intents --part tuning` measures a change to these.
MEANING, FALL_OFF, RIDGE = 0.85, 2.0, 0.15
SHARPNESS, NOTHING = 20.0, 0.15
"""Scores become probabilities by a softmax, in which "none of these" always scores `NOTHING`."""

# These mean nothing by their letters, and much by their shape.
_SHAPES = (
    (wording.LINK, "this link"),
    (wording.EMAIL, "ann@example.com"),
    (wording.CODE, "SAVE10"),
    (re.compile(r"#?\b\d+\b"), "12"),
)


class Classifier:
    def __init__(self, classes: Sequence[Sequence[str]], embedder: Embedder | None) -> None:
        texts = [_plain(text) for examples in classes for text in examples]
        owners = np.repeat(np.arange(len(classes)), [len(examples) for examples in classes])
        self._texts, self._spelling = texts, _Spelling(texts)
        self._words = Counter(word for text in texts for word in wording.split(text))
        self._embedder = embedder
        alike = self._spelling.among_themselves()
        if embedder:
            # A message is read again once a look-up has shown what its names are.
            self._meaning = lru_cache(256)(lambda text: embedder.embed([text])[0])
            self._vectors = embedder.embed_kept(texts)
            alike = _blend(alike, self._vectors @ self._vectors.T)
        alike[np.diag_indices_from(alike)] += RIDGE
        self._weights = np.linalg.solve(alike, np.eye(len(classes), dtype=np.float32)[owners])

    def probabilities(self, text: str) -> list[float]:
        """Of each class. What they leave of 1 is that of "none of these"."""
        text = wording.WORD.sub(lambda word: self._corrected(word[0]), _plain(text))
        alike = self._spelling.likeness(text)
        # Not `@`: at these sizes it wakes BLAS's threads, which then spin for far longer.
        if self._embedder:
            alike = _blend(alike, np.vecdot(self._vectors, self._meaning(text)))
        odds = np.exp(SHARPNESS * (np.einsum("e,ec", alike, self._weights) - NOTHING))
        shares: list[float] = (odds / (odds.sum() + 1)).tolist()
        return shares

    def nearest(self, text: str, examples: Sequence[str]) -> str:
        """Of some examples that it was fitted on, the most like the text in meaning."""
        if not (self._embedder and examples):
            return text
        vectors = self._vectors[[self._texts.index(_plain(example)) for example in examples]]
        return examples[int(np.argmax(vectors @ self._meaning(_plain(text))))]

    def likeness(self, wordings: Sequence[str], other: str) -> float | None:
        """The best cosine between one of them and the other text, if there is a model."""
        if not self._embedder:
            return None
        return max(float(self._meaning(each) @ self._meaning(other)) for each in wordings)

    def _corrected(self, word: str) -> str:
        """A word of the examples, for what is no word and one slip away from it."""
        known = self._words
        if len(word) < 4 or word in known or not self._embedder or self._embedder.knows(word):
            return word
        near = process.extract(word, list(known), scorer=OSA.distance, score_cutoff=1, limit=None)
        if near:
            return max((each for each, _distance, _index in near), key=known.__getitem__)
        halves = ((word[:at], word[at:]) for at in range(1, len(word)))
        return next((f"{a} {b}" for a, b in halves if min(known[a], known[b]) > 2), word)


class _Spelling:
    """Cosines between texts, by TF-IDF over their words, pairs of words and runs of letters."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._size = len(texts)
        found: dict[str, list[int]] = defaultdict(list)
        for row, text in enumerate(texts):
            for feature in set(_features(text)):
                found[feature].append(row)
        self._rows = {feature: np.array(rows) for feature, rows in found.items()}
        squares = np.full(self._size, 1e-9, np.float32)
        for feature, rows in self._rows.items():
            squares[rows] += self._weight(feature)
        self._lengths = np.sqrt(squares)

    def _weight(self, feature: str) -> float:
        rarity = math.log((self._size + 2) / (len(self._rows.get(feature, ())) + 1))
        # A word has several runs of letters, which together count as much as it does.
        return rarity**2 * (0.25 if feature[0] == "~" else 0.5 if " " in feature else 1)

    def among_themselves(self) -> Numbers:
        shared = np.zeros((self._size, self._size), np.float32)
        for feature, rows in self._rows.items():
            shared[rows[:, None], rows] += self._weight(feature)
        shared /= np.outer(self._lengths, self._lengths)
        return shared

    def likeness(self, text: str) -> Numbers:
        shared, square = np.zeros(self._size, np.float32), 1e-9
        for feature in sorted(set(_features(text))):
            square += (weight := self._weight(feature))
            if feature in self._rows:
                shared[self._rows[feature]] += weight
        shared /= self._lengths * math.sqrt(square)
        return shared


def _features(text: str) -> Iterator[str]:
    words = wording.split(text)
    stems = wording.stems(words)
    yield from stems
    yield from map(" ".join, pairwise(stems))
    for word in words:
        yield from (f"~{f'<{word}>'[at : at + 4]}" for at in range(len(word) - 1))


def _blend(spelling: Numbers, cosines: Numbers) -> Numbers:
    blended: Numbers = (1 - MEANING) * spelling + MEANING * np.exp(FALL_OFF * (cosines - 1))
    return blended


def _plain(text: str) -> str:
    for shape, stand_in in _SHAPES:
        text = shape.sub(stand_in, text)
    return " ".join(wording.fold(text).split()).strip(".?! ") or "?"
