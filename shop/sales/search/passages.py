"""Ranking a few texts in memory, such as a shop's policies, as the catalogue is ranked."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import TypeVar

from shop.sales.search import ranking, sentences, vectors, words
from shop.sales.search.ranking import Query
from shop.sales.search.words import fold

Key = TypeVar("Key")


def rank(
    question: str, texts: Mapping[Key, Sequence[tuple[str, float]]], synonyms: tuple[str, ...] = ()
) -> list[Key]:
    """The keys of the texts that bear on the question, by its words or its meaning, best first.

    A text is its fields, each with a boost: `[(title, 3), (body, 1)]`. For the owner's synonyms,
    pass `Synonyms.groups()`.
    """
    if not (texts and (scanned := sentences.scan(fold(question)))):
        return []
    whole = {key: ". ".join(field for field, _boost in text) for key, text in texts.items()}
    weighted = {
        key: [(x, boost) for field, boost in text for x in words.terms(fold(field), pairs=True)]
        for key, text in texts.items()
    }

    def having(terms: set[str]) -> int:
        return sum(any(term in terms for term, _boost in text) for text in weighted.values())

    ranking.correct(
        scanned,
        synonyms,
        count=lambda groups: map(having, groups),
        vocabulary=lambda _word: set(words.split(fold(" ".join(whole.values())))),
    )
    query, model = Query.of(scanned, synonyms), vectors.model()
    rarity = {w: ranking.rarity(having(terms), len(texts)) for w, terms in query.terms.items()}
    said = "".join(word.typed for word in scanned)
    meaning = model.embed([said])[0] if model else None
    scores = {}
    for key in texts:
        by_words, cosine = query.score(rarity, weighted[key]), None
        if model and meaning is not None:
            # A heading alone may say what a long text buries.
            parts = [whole[key], *(field for field, _boost in texts[key] if field)]
            cosine = max(float(meaning @ _vector(model.embed, each)) for each in parts)
        if by_words or (cosine or 0) >= ranking.RELATED:
            scores[key] = ranking.blend(by_words, cosine)
    return sorted(scores, key=lambda key: -scores[key])


@lru_cache(maxsize=2000)
def _vector(embed: Callable[[list[str]], vectors.Vectors], text: str) -> vectors.Vectors:
    vector: vectors.Vectors = embed([text[:1000]])[0]
    return vector
