"""Ranking a few texts in memory, such as a shop's policies, as the catalogue is ranked."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import TypeVar

from shop.sales.search import ranking, sentences, vectors, words
from shop.sales.search.ranking import Query

Key = TypeVar("Key")


def rank(
    question: str, texts: Mapping[Key, Iterable[tuple[str, float]]], synonyms: tuple[str, ...] = ()
) -> list[Key]:
    """The keys of the texts that bear on the question, by its words or its meaning, best first.

    A text is its fields, each with a boost: `[(title, 3), (body, 1)]`. For the owner's synonyms,
    pass `Synonyms.groups()`.
    """
    if not (texts and (scanned := sentences.scan(words.fold(question)))):
        return []
    fields = {key: list(text) for key, text in texts.items()}
    whole = {key: ". ".join(field for field, _boost in text) for key, text in fields.items()}
    counts = {key: _counts(text) for key, text in fields.items()}

    def having(terms: Iterable[str]) -> int:
        return sum(not text.keys().isdisjoint(terms) for text in counts.values())

    ranking.correct(
        scanned,
        synonyms,
        count=lambda groups: map(having, groups),
        vocabulary=lambda _word: set(words.split(words.fold(" ".join(whole.values())))),
    )
    query, model = Query.of(scanned, synonyms), vectors.model()
    rarity = {w: ranking.rarity(having(terms), len(texts)) for w, terms in query.terms.items()}
    said = "".join(word.typed for word in scanned)
    meaning = model.embed([said])[0] if model else None
    scores = {}
    for key in texts:
        by_words, cosine = query.score(rarity, counts[key]), None
        if model and meaning is not None:
            # A heading alone may say what a long text buries.
            parts = [whole[key], *(field for field, _boost in fields[key] if field)]
            cosine = max(float(meaning @ _vector(model.embed, each)) for each in parts)
        if by_words or (cosine or 0) >= ranking.RELATED:
            scores[key] = ranking.blend(by_words, cosine)
    return sorted(scores, key=lambda key: -scores[key])


def _counts(text: Iterable[tuple[str, float]]) -> dict[str, float]:
    counts: dict[str, float] = defaultdict(float)
    for field, boost in text:
        for term in words.terms(words.fold(field), pairs=True):
            counts[term] += boost
    return counts


@lru_cache(maxsize=2000)
def _vector(embed: Callable[[list[str]], vectors.Vectors], text: str) -> vectors.Vectors:
    vector: vectors.Vectors = embed([text[:1000]])[0]
    return vector
