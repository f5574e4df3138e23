"""The rankers, and their figures."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import log2
from pathlib import Path
from statistics import fmean

from django.db import transaction

from benchmarks.relevance import sets
from shop.core import database
from shop.sales import descriptions
from shop.sales.browsing import Filters, browse
from shop.sales.models import Product, SearchEntry
from shop.sales.search import vectors

TOP = 10


@dataclass(frozen=True)
class Answer:
    set: str
    request: str
    fitting: frozenset[int]
    #: By ranker.
    found: dict[str, list[int]]
    note: str
    names: list[str]

    def ndcg(self, ranker: str) -> float:
        worth = [1 / log2(place + 2) for place in range(TOP)]
        gained = zip(self.found[ranker], worth, strict=False)
        return sum(x for pk, x in gained if pk in self.fitting) / sum(worth[: len(self.fitting)])

    def is_right(self, ranker: str = "ours") -> bool:
        if self.fitting:
            return not self.fitting.isdisjoint(self.found[ranker][:3])
        return bool(self.note) or not self.found[ranker]


class Baselines:
    """Each is given the text that ours is given."""

    def __init__(self) -> None:
        gists = dict(SearchEntry.objects.values_list("pk", "gist"))
        self._ids, self._model = list(gists), vectors.model()
        texts = [gist.split("\n")[-1] for gist in gists.values()]
        self._vectors = self._model.embed(texts) if self._model else None
        self._index = sqlite3.connect(":memory:")
        self._index.execute("CREATE VIRTUAL TABLE t USING fts5(text, tokenize=porter)")
        products = Product.objects.filter(pk__in=gists).prefetch_related("categories", "variants")
        for each in products:
            parts = [each.name, each.brand, each.tags, descriptions.plain(each.description)]
            parts += [*map(str, each.categories.all()), *{x.label for x in each.variants.all()}]
            self._index.execute(
                "INSERT INTO t (rowid, text) VALUES (?, ?)", (each.pk, " ".join(parts))
            )

    def rank(self, request: str) -> dict[str, list[int]]:
        query = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", request))
        bm25 = dict(self._index.execute("SELECT rowid, -rank FROM t WHERE t MATCH ?", [query]))
        scores = {"BM25": bm25}
        if self._model and self._vectors is not None:
            cosines = self._vectors @ self._model.embed([request])[0]
            best = max(bm25.values(), default=1)
            scores["MiniLM"] = meaning = dict(zip(self._ids, cosines, strict=True))
            scores["summed"] = {pk: x + bm25.get(pk, 0) / best for pk, x in meaning.items()}
        return {name: sorted(of, key=lambda pk: -of[pk])[:TOP] for name, of in scores.items()}


def answers(data: Path, part: str) -> Iterator[Answer]:
    for each in sets.of(data, part):
        with transaction.atomic():
            requests = each.load()
            while vectors.make_some():
                pass
            baselines = Baselines()
            for request, fitting in requests.items():
                page = browse(Filters(q=request), limit=TOP)
                found = {"ours": [row.id for row in page.rows], **baselines.rank(request)}
                names = [row.name for row in page.rows[:3]]
                yield Answer(each.name, request, frozenset(fitting), found, page.note, names)
            transaction.set_rollback(True)


def report(data: Path, part: str, *, misses: bool = False) -> Iterator[str]:
    database.prepare()
    vectors.fetch()
    every = list(answers(data, part))
    sold = defaultdict(list)
    for answer in every:
        if answer.fitting:
            sold[answer.set].append(answer)
    rankers = list(every[0].found)
    yield "nDCG@10, and (how many have a fitting product in the first three)"
    yield f"{'':12}{'requests':>9}{''.join(f'{name:>14}' for name in rankers)}  ours finds nothing"
    for name, asked in {**sold, "all": [each for each in every if each.fitting]}.items():
        figures = "".join(
            f"{fmean(x.ndcg(each) for x in asked):8.3f} ({sum(x.is_right(each) for x in asked):3})"
            for each in rankers
        )
        yield f"{name:12}{len(asked):9}{figures}{sum(not x.found['ours'] for x in asked):20}"
    unsold = [answer for answer in every if not answer.fitting]
    yield (
        f"Of {len(unsold)} things that are not sold, {sum(x.is_right() for x in unsold)} give "
        f"nothing or a note, and {sum(not x.found['ours'] for x in unsold)} give nothing."
    )
    if misses:
        yield from (f"{x.set}: {x.request}: {x.names} {x.note}" for x in every if not x.is_right())
