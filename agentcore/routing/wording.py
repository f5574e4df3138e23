"""A message as words, which are used up as they are understood."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence

import Stemmer

from agentcore.selection.terms import search_terms

WORD = re.compile(r"\d+[.,]\d+|[^\W_]+(?:'[^\W_]+)?")
EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
LINK = re.compile(r"https?://\S+")
CODE = re.compile(r"\b[A-Za-z]{3,}-?\d+[A-Za-z\d]*\b")

_NUMBER = re.compile(r"\d{1,18}(?:[.,]\d{1,6})?")
_COUNTS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_PLACES = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"]
_ORDINALS = {"last": -1, "top": 0} | {
    word: at for at, place in enumerate(_PLACES) for word in (place, f"{at + 1}{place[-2:]}")
}
_TIMES = frozenset({"time", "night", "week", "month", "year"})
_NARROWING = frozenset({"in", "under", "over", "below", "only"})
_PRONOUNS = frozenset({"it", "it's", "its", "this", "that", "these", "those", "them", "they"})
_NUMBERED = frozenset({"number", "no", "nr", "num", "id", "is"})
_FILLERS = frozenset({"one", "ones", "number", "ok", "okay", "yes", "pls", "thanks", "instead"})


def fold(text: str) -> str:
    """In lower case, without accents."""
    letters = unicodedata.normalize("NFKD", text.replace("’", "'").casefold())
    return re.sub(r"[\u0300-\u036f]", "", letters)


def split(text: str) -> list[str]:
    return WORD.findall(fold(text))


def stems(words: Sequence[str]) -> list[str]:
    stemmed: list[str] = Stemmer.Stemmer("english", 0).stemWords(words)
    return stemmed


def is_telling(word: str) -> bool:
    """Whether it may name something. A letter on its own may: it can be a size."""
    if len(word) == 1:
        return word not in "ai"
    is_common = word in _FILLERS or word in _PRONOUNS or word.endswith("n't")
    return not is_common and bool(search_terms(word.split("'")[0]))


def forbids(text: str, action: str) -> bool:
    """As "don't cancel it" does "Cancel order". To an embedding, the two are much alike."""
    verbs = re.findall(r"\b(?:don'?t|do not|never)(?: want to)? (\w+)", fold(text))
    return not set(split(action)[:1]).isdisjoint(verbs)


def with_pronoun_for(names: Collection[str], text: str) -> str:
    """With "this" in place of the words from the first of these stems to the last."""
    words = split(text)
    places = [at for at, stem in enumerate(stems(words)) if stem in names]
    if not places:
        return text
    start = places[0]
    while start and (len(words[start - 1]) == 1 or words[start - 1] in ("the", "an", "my", "your")):
        start -= 1
    return " ".join([*words[:start], "this", *words[places[-1] + 1 :]])


class Aliases:
    """Other words for the values that records hold: `{"M": ["medium"]}`."""

    def __init__(self, given: Mapping[str, Sequence[str]]) -> None:
        self._values = {fold(word): fold(value) for value in given for word in given[value]}
        longest_first = sorted(map(re.escape, self._values), key=len, reverse=True)
        self._pattern = re.compile(rf"\b(?:{'|'.join(longest_first) or '(?!)'})\b")
        self.values = frozenset(self._values.values())

    def split(self, text: str) -> list[str]:
        return split(self._pattern.sub(lambda word: self._values[word[0]], fold(text)))


class Said:
    """`known` are the stems that ask for the task, and so name nothing that it is about."""

    def __init__(
        self, text: str, aliases: Aliases, known: Collection[str] = (), secret: str | None = None
    ) -> None:
        self.text, self.aliases, self._known = text, aliases, known
        self.secret = secret
        """A code that has been taken out of the text."""
        self.words = aliases.split(EMAIL.sub(" ", LINK.sub(" ", text)))
        self.stems = stems(self.words)
        self._free = dict.fromkeys(range(len(self.words)))
        self._telling = {at for at, word in enumerate(self.words) if is_telling(word)}

    @property
    def has_pronoun(self) -> bool:
        return not _PRONOUNS.isdisjoint(self.words)

    @property
    def narrows_down(self) -> bool:
        """Whether it only adds to an earlier search: "the red ones", "in wool", "under 50"."""
        is_elliptic = not {"one", "ones"}.isdisjoint(self.words[-1:])
        return len(self.words) <= 5 and (is_elliptic or not _NARROWING.isdisjoint(self.words[:1]))

    @property
    def only_number(self) -> str | None:
        """The 2 of "2" and of "number 2"."""
        telling = [at for at in self._telling if self.words[at] not in _NUMBERED]
        return self._number(telling[0]) if len(telling) == 1 else None

    @property
    def unused(self) -> set[str]:
        return {self.stems[at] for at in self._free if at in self._telling}

    @property
    def names(self) -> dict[str, str]:
        """The words that are left to name something, by their stems."""
        return {
            self.stems[at]: word
            for at in self._free
            if at in self._telling
            and self.stems[at] not in self._known
            and (word := self.words[at]) not in self.aliases.values
            and word not in _ORDINALS
            and self._number(at) is None
        }

    def use(self, used: Collection[str]) -> None:
        self._free = {at: None for at in self._free if self.stems[at] not in used}

    def ordinals(self) -> list[int]:
        """As indexes: "the second one" is 1, "the last" is -1, and "the first two" are 0 and 1."""
        found: list[int] = []
        for at, word in enumerate(self.words):
            before, after = self.words[at - 1 : at], self.words[at + 1 : at + 2]
            # Neither "my first order" nor "last week" is a place in a list.
            if word in _ORDINALS and before != ["my"] and _TIMES.isdisjoint(after):
                first = _ORDINALS[word]
                count = _COUNTS.index(after[0]) if after and after[0] in _COUNTS[1:] else 1
                found += range(-count, 0) if first < 0 else range(first, first + count)
        return found

    def use_ordinals(self) -> None:
        self.use(stems(list(_ORDINALS)))

    def take_number_after(self, nouns: Collection[str]) -> str | None:
        """The 17 of "order 17" and of "order number 17"."""
        for at in self._free:
            before = (n for n in range(at - 1, -1, -1) if self.words[n] not in _NUMBERED)
            if _NUMBER.fullmatch(self.words[at]) and self.stems[next(before, at)] in nouns:
                return self._take(at)
        return None

    def take_number(self, *, spelled: bool = False) -> str | None:
        """The only number that is left. With `spelled`, it may be a word."""
        places = [
            at
            for at in self._free
            if self._number(at) is not None and (spelled or self.words[at] not in _COUNTS)
        ]
        # In "the red one", it counts nothing.
        others = [at for at in places if self.words[at] != "one"]
        if others or not {"the", "this", "that"}.isdisjoint(self.words):
            places = others
        return self._take(places[0]) if len(places) == 1 else None

    def _take(self, at: int) -> str | None:
        del self._free[at]
        return self._number(at)

    def _number(self, at: int) -> str | None:
        word = self.words[at]
        if word in _COUNTS:
            return str(_COUNTS.index(word))
        return (
            re.sub(r",(?=\d{3}$)", "", word).replace(",", ".") if _NUMBER.fullmatch(word) else None
        )
