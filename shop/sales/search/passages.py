"""Ranking a few texts in memory, such as a shop's policies, with the catalogue's own words."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from shop.sales.search import questions, spelling, weights, words

Key = TypeVar("Key")


def rank(question: str, texts: Mapping[Key, Iterable[tuple[str, float]]]) -> list[Key]:
    """The keys of the texts that have any word of the question, best first.

    A text is its fields, each with a boost: `[(title, 3), (body, 1)]`.
    """
    fields = {key: list(text) for key, text in texts.items()}
    weighed = {
        key: weights.combine(weights.weigh(field, boost) for field, boost in text)
        for key, text in fields.items()
    }
    scanned = questions.scan(question)
    scores = dict.fromkeys(texts, 0.0)
    # The filler of shopping ("order", "price") is the subject of a policy, so it breaks ties.
    telling = questions.parse(scanned).words or scanned
    matched: set[Key] = set()
    for word in scanned:
        terms = word.terms
        if not any(term in text for text in weighed.values() for term in terms):
            terms = _corrected(word.text, (field for text in fields.values() for field, _ in text))
        found = {
            key: weight
            for key, text in weighed.items()
            if (weight := max((text[term] for term in terms), default=0))
        }
        for key, weight in found.items():
            scores[key] += (
                weight * weights.rarity(len(found), len(texts)) * (word in telling or 0.1)
            )
        if word in telling:
            matched.update(found)
    return sorted((key for key in texts if key in matched), key=lambda key: -scores[key])


def _corrected(word: str, fields: Iterable[str]) -> set[str]:
    if not (candidates := spelling.intended(word)):
        return set()
    return {words.term(each) for field in fields for each in candidates & {*words.spellings(field)}}
