"""From a request's words to what a product must have, and how those that have it are ranked."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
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
    #: A product must have none of these.
    unwanted: frozenset[str] = frozenset()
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
        self.terms = {term for word in self._scanned for term in word.terms | word.kinds}
        self.spellings = {each for found in self._candidates.values() for each in found}
        #: What to say if nothing is found.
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
        unknown = _quoted(self._scanned, {word for word in having if not having[word]})
        if not any(having[word] for word in question.things or question.words):
            self.note = _("Nothing here matches %(words)s.") % {"words": unknown}
            return []

        known = tuple(islice(dict.fromkeys(filter(None, having.values())), MAX_REQUIRED))
        best, *near_misses = _readings(question, having, known, counts)
        base = Match((), self._unwanted(question, counts), self._worth(question, counts), known)
        missing = _("Nothing matches %(words)s. These match the rest.") % {"words": unknown}
        closest = _("Nothing matches every word. These are the closest.")
        if len(question.words) > 1:
            self.note = _("Nothing matches these words together. Try fewer.")
        return [
            replace(base, needs=tuple(needs), note=f"{corrected} {note}".strip())
            for needs, note in [
                (best, missing if unknown else ""),
                *((needs, closest) for needs in near_misses),
            ]
            if all(need.terms for need in needs)
        ]

    def _unwanted(self, question: Question, counts: Counts) -> frozenset[str]:
        """Nothing, where the denial is part of a name, as in "Do Not Disturb"."""
        denying = languages.current().denying
        if any(word.text in denying and counts.of(word.joined) for word in self._scanned):
            return frozenset()
        return frozenset().union(*(_known_terms(word, counts) for word in question.unwanted))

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
        everything = Match(note=_("No product was named, so this is a selection."))
        having = {_known_terms(word, counts) for word in self._scanned}
        if not all(having) or len(having) > MAX_REQUIRED:
            return [everything]
        worth = {term: 1 for terms in having for term in terms}
        return [Match(tuple(map(Need, having)), worth=worth), everything]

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
        worth |= rarity(kind for thing in question.things for kind in thing.kinds)
        # Filler counts where it is part of a name, as in "New Balance".
        worth |= rarity(term for word in self._scanned for term in word.joined)
        return worth | rarity(words.term(word.text) for word in question.words)


def _readings(
    question: Question,
    having: dict[Word, frozenset[str]],
    known: tuple[frozenset[str], ...],
    counts: Counts,
) -> list[list[Need]]:
    """Every known word; failing that, the thing and any other word; failing that, the thing."""
    things = [thing for thing in question.things if having[thing]]
    if not things:
        any_word = [[Need(frozenset().union(*known))]] if len(known) > 1 else []
        return [[Need(terms) for terms in known], *any_word]
    wanted = frozenset().union(*(having[thing] for thing in things))
    prominent = Need(wanted, PROMINENT)
    if len(things) > 1:
        return [[prominent]]

    is_one = Need(frozenset(things[0].kinds & counts.terms.keys()))
    if not all(having[word] for word in question.modifiers):
        # For want of a "gaming laptop", a satchel that is tagged "laptop" is no near miss.
        thing = prominent = is_one
    elif is_one.terms and len(question.nouns) > 1:
        # Where the shop has backpacks, "a backpack for hiking" is not a tent that fits in one.
        thing = prominent
    else:
        thing = Need(wanted)
    others = [terms for terms in known if terms != wanted]
    readings = [[thing, *map(Need, others)]]
    if len(others) > 1:
        readings.append([prominent, Need(frozenset().union(*others))])
    if others:
        readings.append([is_one if question.modifiers else prominent])
    return readings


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
