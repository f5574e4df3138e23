"""Scores every tool for a request."""

from collections.abc import Sequence

import numpy as np

from agentcore import names
from agentcore.selection import embedding
from agentcore.selection.keywords import Keywords, Scores
from agentcore.tool import Tool

MAX_QUERY = 2_000


class Index:
    def __init__(self, tools: Sequence[Tool], *, embeddings: bool) -> None:
        self._keywords = Keywords(
            [
                f"{t.name} {t.title} {names.clip(t.description, 300)} {' '.join(t.examples)}"
                for t in tools
            ]
        )
        self._embedder = embedding.load() if embeddings else None
        if self._embedder:
            views = [
                [f"{names.title(t.name)}. {names.clip(t.description, 300)}", *t.examples]
                for t in tools
            ]
            self._starts = np.cumsum([0, *map(len, views)])[:-1]
            self._vectors = self._embedder.embed([text for view in views for text in view])

    def rank(self, text: str, earlier: str, rows: Sequence[int], k: int) -> list[tuple[int, float]]:
        scores = _scaled(self._keywords.score(text)[rows])
        if self._embedder:
            near = np.maximum.reduceat(
                self._vectors @ self._embedder.embed([text])[0], self._starts
            )
            scores = 0.3 * scores + 0.7 * _scaled(near[rows])
        return [(rows[n], float(scores[n])) for n in np.argsort(-scores, kind="stable")[:k]]


def _scaled(scores: Scores) -> Scores:
    return (scores - scores.min()) / (np.ptp(scores) or 1)
