"""One way to rank any texts: BM25 for the words, blended with the likeness of their meanings."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from math import log

from shop.sales.search import languages, spelling, words
from shop.sales.search.sentences import Word, telling

#: The share of a score that comes from the words. The rest comes from the meaning.
WORDS = 0.45
#: The cosine of two texts' vectors from which they have something in common. A sentence is never
#: as like a name as another name is.
RELATED, RELATED_TO_SENTENCE = 0.33, 0.22
#: How much a word counts in a name.
NAME = 3.0


@dataclass(frozen=True)
class Query:
    #: A request's words, each with all the terms that stand for it.
    terms: dict[Word, set[str]]
    #: For each word, its terms that have synonyms, and those as text.
    synonyms: dict[Word, list[tuple[str, str]]]
    #: How many words were typed for each that tells: 1 for keywords, and more for a sentence.
    wordiness: float
    is_need: bool

    @classmethod
    def of(cls, scanned: Sequence[Word], owners: tuple[str, ...]) -> "Query":
        """`owners` are the owner's groups of synonyms."""
        # A product may be called "The One".
        asked = telling(scanned) or scanned[:4]
        terms = {word: {words.term(word.text), word.compound} - {""} for word in asked}
        for first, second in pairwise(scanned):
            if first.text != "a":  # "A corn" is not an acorn.
                for word in terms.keys() & (first, second):
                    terms[word].add(words.term(first.text + second.text))
        table, synonyms = _synonyms(owners, languages.code()), {}
        for word, own in terms.items():
            known = sorted(own & table.keys())
            synonyms[word] = [(term, " ".join(table[term].values())) for term in known]
            own.update(*map(table.__getitem__, known))
        is_need = any(word.text in languages.current().needing for word in scanned)
        return cls(terms, synonyms, 4 if is_need else min(len(scanned) / len(asked), 4), is_need)

    def score(self, rarity: Mapping[Word, float], text: Sequence[tuple[str, float]]) -> float:
        """BM25, scaled to be 1 for a name with every word. `text` is terms, each with a weight.

        A text can have a few of a sentence's words by chance, so there they are worth less.
        """
        found = 0.0
        for word, terms in self.terms.items():
            count = sum(weight for term, weight in text if term in terms)
            found += rarity[word] * count / (count + 1) * (NAME + 1) / NAME
        share = found / sum(rarity.values())
        return min(share, float(share**self.wordiness))


def rarity(having: int, among: int) -> float:
    return log(1 + (max(among - having, 0) + 0.5) / (having + 0.5))


def blend(by_words: float, cosine: float | None) -> float:
    """A text that has no vector is taken to be as like the request as its words suggest."""
    return WORDS * by_words + (1 - WORDS) * (by_words / 2 if cosine is None else max(cosine, 0))


def correct(
    scanned: Sequence[Word],
    synonyms: tuple[str, ...],
    count: Callable[[list[set[str]]], Iterable[int]],
    vocabulary: Callable[[str], Iterable[str]],
) -> dict[str, str]:
    """Mend typos in place, and say which. `count` counts the texts with any term of each set."""
    terms, mended = Query.of(scanned, synonyms).terms, {}
    doubtful = {word: terms[word] for word in terms if spelling.is_doubtful(word.text)}
    counts = zip(doubtful, count(list(doubtful.values())), strict=True)
    for word in [word for word, having in counts if not having][: spelling.MAX_TYPOS]:
        slips = spelling.guesses(typed := word.text, vocabulary(word.text))
        uses = dict(zip(slips, count([{words.term(each)} for each in slips]), strict=True))
        if used := [each for each in sorted(slips) if uses[each]]:
            word.text = mended[typed] = min(used, key=lambda each: (slips[each], -uses[each]))
        else:
            word.text = min(spelling.guesses(typed, languages.current().filler), default=typed)
        word.typed, word.compound = word.typed.replace(typed, word.text), words.term(word.text)
    return mended


@lru_cache(maxsize=1)
def _synonyms(owners: tuple[str, ...], _language: str) -> dict[str, dict[str, str]]:
    """For each term, its synonyms' terms and how those are written."""
    table: dict[str, dict[str, str]] = defaultdict(dict)
    for group in map(words.fold, (*languages.current().synonyms, *owners)):
        written = {term: each.strip() for each in group.split(",") if (term := words.joined(each))}
        for term in written:
            table[term] |= {other: text for other, text in written.items() if other != term}
    return dict(table)
