"""From a request's words to what a product must have, and how those that have it are ranked."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby, islice

from django.utils.translation import gettext as _

from shop.sales.search import languages, questions, spelling, weights, words
from shop.sales.search.counts import MANY, Counts
from shop.sales.search.entries import PROMINENT
from shop.sales.search.questions import Question, Word

#: Past these, further words only rank, and further typos stay as they are.
MAX_REQUIRED = 16
MAX_TYPOS = 4


@dataclass(frozen=True)
class Need:
    """A product must have one of these terms, with at least this weight."""

    terms: frozenset[str]
    weight: int = 0


@dataclass(frozen=True, eq=False)
class Match:
    """One way to read a request. The default matches everything."""

    needs: tuple[Need, ...] = ()
    #: A product scores its weight for each of these terms, times this.
    worth: dict[str, int] = field(default_factory=dict)
    #: Having more of these words beats any score.
    wishes: tuple[frozenset[str], ...] = ()
    note: str = ""


class Search:
    """A request. Count its `terms` and `spellings` in the index, then ask for its `matches`."""

    def __init__(self, text: str) -> None:
        self._blank = not text.strip()
        self._scanned = questions.scan(text)
        filler = languages.current().filler
        doubtful = (
            (word, candidates)
            for word in self._scanned
            if word.text not in filler and (candidates := spelling.intended(word.text))
        )
        self._candidates = dict(islice(doubtful, MAX_TYPOS))
        self.terms = {term for word in self._scanned for term in word.terms}
        self.spellings = {each for found in self._candidates.values() for each in found}
        #: Why nothing was found, where the words alone are the cause.
        self.note = ""

    def matches(self, counts: Counts) -> list[Match]:
        """The readings to try in turn, strictest first. None if the shop has no such thing."""
        if self._blank:
            return [Match()]
        corrected = self._correct(counts)
        # Unknown hiragana are grammar, unless they are all there is.
        scanned = [w for w in self._scanned if w.script != "hiragana" or counts.of(w.terms)]
        question = questions.parse(scanned or self._scanned)
        if not question.words:
            return self._only_filler(counts)

        having = {word: _known_terms(word, counts) for word in question.words}
        known = tuple(islice(dict.fromkeys(filter(None, having.values())), MAX_REQUIRED))
        things = [thing for thing in question.things if having[thing]]
        unknown = _quoted(self._scanned, {word for word in having if not having[word]})
        if not (things if question.things else known):
            self.note = _("Nothing here matches %(words)s.") % {"words": unknown}
            return []

        worth = self._worth(question, counts)
        wanted = frozenset().union(*([having[thing] for thing in things] or known))
        # For want of a "water bottle", a jacket that repels water is no near miss.
        doubt = PROMINENT if things and set(things) <= set(question.compounds) else 0
        missing = _("Nothing matches %(words)s. These match the rest.") % {"words": unknown}
        note = f"{corrected} {missing if unknown else ''}".strip()
        if len(things) > 1:
            return [Match((Need(wanted),), worth, known, note)]
        needs = [Need(terms) for terms in known]
        if things and (unknown or wanted not in known):
            needs.append(Need(wanted, doubt))
        matches = [Match(tuple(needs), worth, (), note)]
        closest = _("Nothing matches every word. These are the closest.")
        note = f"{corrected} {closest}".strip()
        if len(known) > 2 and (others := frozenset().union(*known) - wanted):
            matches.append(Match((Need(wanted, doubt), Need(others)), worth, known, note))
        if len(known) > 1:
            matches.append(Match((Need(wanted, doubt),), worth, known, note))
        return matches

    def _correct(self, counts: Counts) -> str:
        """Mend the words that no product has, and say which."""
        language = languages.current()
        notes = []
        for word, candidates in self._candidates.items():
            if counts.of(word.terms):
                continue
            if found := sorted(candidates & counts.spellings.keys()):
                meant = max(found, key=counts.spellings.__getitem__)
                notes.append(
                    _("Read “%(typed)s” as “%(meant)s”.") % {"typed": word.text, "meant": meant}
                )
                word.text = meant
            elif harmless := candidates & (language.filler | language.describing):
                word.text = min(harmless)
        return " ".join(notes)

    def _only_filler(self, counts: Counts) -> list[Match]:
        """A product may be called "The One", but "what do you sell?" asks for everything."""
        if not self._scanned:
            return []
        everything = Match(note=_("These are all the products."))
        having = {_known_terms(word, counts) for word in self._scanned}
        if not all(having) or len(having) > MAX_REQUIRED:
            return [everything]
        worth = {term: 1 for terms in having for term in terms}
        return [Match(tuple(map(Need, having)), worth), everything]

    def _worth(self, question: Question, counts: Counts) -> dict[str, int]:
        def rarity(terms: Iterable[str], share: float = 1) -> dict[str, int]:
            return {
                term: round(share * weights.rarity(counts.terms[term], MANY))
                for term in terms
                if term in counts.terms
            }

        worth = {question.key: weights.rarity(1, MANY)}
        for word in question.words:
            worth |= rarity(word.synonyms, 0.5)
        # Filler counts where it is part of a name, as in "New Balance".
        worth |= rarity(term for word in self._scanned for term in word.joined)
        return worth | rarity(words.term(word.text) for word in question.words)


def _known_terms(word: Word, counts: Counts) -> frozenset[str]:
    if word.hyphenated in counts.terms and not word.hyphenated.isalpha():
        return frozenset([word.hyphenated])  # a SKU or a model number, whose parts mean nothing
    return frozenset(word.terms & counts.terms.keys())


def _quoted(scanned: list[Word], chosen: set[Word]) -> str:
    """The chosen words in quotes, with neighbours together."""
    runs = (
        "".join(f" {word.text}" if word.script == "spaced" else word.text for word in run)
        for is_chosen, run in groupby(scanned, chosen.__contains__)
        if is_chosen
    )
    return ", ".join(f"“{run.strip()}”" for run in runs)
