"""Finding the products that a sentence asks for, whatever their prices and stock.

The full-text index and the vectors each put forward a shortlist, and only those are scored.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import inf

from django.utils.translation import gettext as _

from shop.core.lookups import Among
from shop.sales.models import SearchEntry, Spelling, Synonyms
from shop.sales.search import fulltext, languages, ranking, sentences, spelling, vectors, words
from shop.sales.search.entries import IN_LABEL, IN_PROSE, anywhere, keys, prominently
from shop.sales.search.fulltext import Having
from shop.sales.search.ranking import NAME, Query
from shop.sales.search.sentences import Sentence, Word

#: How many products the words put forward, and how many the meaning does.
SHORTLIST = 120
#: How much a word counts outside the name.
WEIGHTS = {IN_LABEL: NAME / 2, IN_PROSE: NAME / 8}
#: The share of the best score that a result needs in the first `FEW` places, and after them. What
#: is sorted or filtered needs the latter, so that the cheapest jacket is a jacket.
NEAR, FIT, FEW = 0.25, 0.75, 12
#: What it adds to name the size, to lack what is unwanted, or to be in the category that is named.
EXTRA = 0.2
#: Words in a description may be there by chance. At this cosine, the meaning bears them out.
SURE = 0.5
#: In characters: how much of a request is embedded.
MAX_MEANING = 200


@dataclass(frozen=True)
class Matches:
    #: Best first.
    ranked: list[int] = field(default_factory=list)
    #: Those with every word, if they are too many to list.
    rest: Having | None = None


@dataclass(frozen=True)
class Found:
    #: None where the request names no kind of product, so that any will do.
    all: Matches | None = None
    #: Without those that are only like what was asked for.
    fitting: Matches | None = None
    #: For the shopper: which typos were mended, and how the best falls short of what was asked for.
    corrections: str = ""
    shortfall: str = ""
    #: Whether the best one has the size that was asked for in its name.
    names_size: bool = False


@dataclass
class _Candidate:
    pk: int
    #: Its terms that the request bears on, each with the mark of its place.
    terms: set[str]
    cosine: float | None
    score: float = 0

    def has(self, *groups: set[str]) -> bool:
        return not any(map(self.terms.isdisjoint, groups))


def read(text: str) -> Sentence:
    """A product's whole name sets no limits, even if it is "Gifts under $20"."""
    sentence, plain = sentences.read(text), Sentence(sentences.scan(words.fold(text)))
    is_cut = len(sentence.words) < len(plain.words)
    name = Having([{words.key("name", (word.text for word in plain.words))}])
    return plain if is_cut and any(fulltext.ids(name)) else sentence


def find(text: str, sentence: Sentence) -> Found:
    if not sentence.words:
        return _nothing(text) if text.strip() and sentence == Sentence() else Found()
    search = _Search(text, sentence)
    telling = sentences.telling(sentence.words)
    if (telling or search.strong or search.named) and (ranked := search.ranked()):
        return search.judge(ranked)
    if all(word.text in languages.current().giving for word in telling):
        return Found(shortfall=_("Here is some of what we have."))
    return _nothing(sentences.said(sentence.words))


def _nothing(text: str) -> Found:
    note = _("Nothing here matches “%s”.") % text.strip(" ?!.,")[:100]
    return Found(Matches(), Matches(), shortfall=note)


class _Search:
    def __init__(self, text: str, sentence: Sentence) -> None:
        language, synonyms = languages.current(), Synonyms.groups()
        self.words, self.size = sentence.words, {words.joined(sentence.size)} - {""}
        self.mended = ranking.correct(self.words, synonyms, _count, _vocabulary)
        self.query = Query.of(self.words, synonyms)
        self.groups = {word: anywhere(terms) for word, terms in self.query.terms.items()}
        self.everywhere = list(self.groups.values())
        self.prominent = [prominently(terms) for terms in self.query.terms.values()]
        self.unwanted = [anywhere([words.term(word)]) for word in sentence.unwanted]
        denials = (form.format(word) for form in language.lacking for word in sentence.unwanted)
        self.lacking = anywhere(map(words.term, denials))
        self.colours = [word for word in self.groups if word.text in language.colours]
        # A blue shirt is no answer to "a blue laptop for my wife".
        vague = language.colours | language.giving
        self.subject = [word for word in self.groups if word.text not in vague] or [*self.groups]
        names, self.sku, self.kind = (
            keys(kind, text, sentences.said(self.words)) for kind in ("name", "sku", "kind")
        )
        self.named, self.denying, self.strong, self.complete, *lists = fulltext.ids(
            Having([names | self.sku]),
            Having([*self.everywhere, self.lacking] if self.lacking else [names | self.sku]),
            *(Having(groups, self.unwanted) for groups in (self.prominent, self.everywhere)),
            *(Having([terms]) for terms in self.prominent + self.everywhere),
        )
        #: For each word, those that have it prominently, and those that have it at all.
        self.having = {word: lists[at :: len(self.groups)] for at, word in enumerate(self.groups)}
        self.unknown = [word.text for word, both in self.having.items() if not any(both)]

    def ranked(self) -> list[_Candidate]:
        size = SearchEntry.everything.all()[: 10 * fulltext.MANY].count()
        rarity = {word: ranking.rarity(len(both[1]), size) for word, both in self.having.items()}
        lists = [(ids, rarity[word]) for word, both in self.having.items() for ids in both]
        lists += [(self.complete, 100), (self.strong, 100), (self.denying, 300), (self.named, 1000)]
        votes: dict[int, float] = defaultdict(float)
        for ids, worth in lists:
            for pk in ids:
                votes[pk] += worth
        self.shortlist = set(sorted(sorted(votes), key=votes.__getitem__)[-SHORTLIST:])
        found = self._candidates()
        for each in found:
            extras = sum(map(each.has, (self.size, self.lacking, self.kind)))
            text = [(x.lstrip(IN_LABEL + IN_PROSE), WEIGHTS.get(x[0], NAME)) for x in each.terms]
            by_words = self.query.score(rarity, text)
            each.score = round(ranking.blend(by_words + EXTRA * extras, each.cosine), 5)
        found.sort(key=lambda each: (each.pk not in self.named, -each.score, -each.pk))
        return [
            each
            for at, each in enumerate(found)
            if each.score >= (NEAR if at < FEW else FIT) * found[0].score
            or each.has(*self.everywhere)
        ]

    def judge(self, ranked: list[_Candidate]) -> Found:
        best, complete = ranked[0], [each for each in ranked if each.has(*self.everywhere)]
        enough, fit = FIT * max(each.score for each in complete or ranked), self.prominent
        if any(each.has(self.kind) for each in ranked):
            # Where "Snowboards" is a category, those in "Snowboard Boots" are not meant.
            enough, fit = inf, [self.kind | terms for terms in self.query.terms.values()]
        fitting = [each for each in complete or ranked if each.score >= enough or each.has(*fit)]
        is_sure = best in complete and (best.cosine is None or best.cosine >= SURE)
        is_exact = is_sure or best.has(*self.prominent) or best.pk in self.named
        mended = _("Read “%(typed)s” as “%(meant)s”.")
        return Found(
            self._matches(ranked, self.everywhere),
            self._matches(fitting, fit if self.strong else self.everywhere),
            " ".join(mended % {"typed": a, "meant": b} for a, b in self.mended.items()),
            "" if is_exact else self._shortfall(),
            best.has(self.size),
        )

    def _candidates(self) -> list[_Candidate]:
        """The shortlist, with those added that are near in meaning, less any that is no answer."""
        cosines, related, lookalikes = {}, inf, set[str]()
        if model := vectors.model():
            # To the model, any two blue things are much alike.
            vague = self.colours if not self.complete and self.subject != self.colours else []
            kept, typed = [word for word in self.words if word not in vague], self.subject[0].text
            if typed in self.unknown and not (self.subject[1:] or self.query.is_need):
                # One thing that no product mentions is compared by itself, and a skirt is no shirt.
                kept = self.subject
                lookalikes = set(map(words.term, spelling.guesses(typed, _vocabulary(typed), 1)))
            [meaning] = model.embed([text := self._meaning(kept)])
            self.shortlist.update(vectors.around(meaning, SHORTLIST))
            cosines = {pk: float(own @ meaning) for pk, own in vectors.of(self.shortlist).items()}
            related = ranking.RELATED_TO_SENTENCE if len(text.split()) > 3 else ranking.RELATED
        wanted = self.size | self.lacking | self.sku | self.kind | lookalikes
        wanted.update(*self.everywhere, *self.unwanted)
        rows = SearchEntry.objects.filter(Among("pk", self.shortlist)).values_list("pk", "terms")
        found = [_Candidate(pk, wanted.intersection(x.split()), cosines.get(pk)) for pk, x in rows]
        if any(each.has(self.sku) for each in found):
            return [each for each in found if each.has(self.sku) or each.has(*self.prominent)]
        subject = [self.groups[word] for word in self.subject]
        colours = [self.groups[word] for word in self.colours if self.complete]
        if any(each.has(*subject) for each in found):
            related = SURE  # Beside the thing itself, one without its words must be very like it.

        def answers(each: _Candidate) -> bool:
            if self.unwanted and each.has(*self.unwanted) and not each.has(self.lacking):
                return False
            if any(map(each.has, subject)):
                return each.has(*colours)
            return (each.cosine or 0) >= related and not (colours or each.has(lookalikes))

        return [each for each in found if each.pk in self.named or answers(each)]

    def _meaning(self, asked: list[Word]) -> str:
        """The model may not know that a toque is a beanie, which is the shop's only word for it."""
        others = [each for word in asked for each in self.query.synonyms.get(word, ())]
        unused = {term: text for term, text in others if not any(_count([{term}]))}
        kept = [word for word in asked if words.term(word.text) not in unused]
        return " ".join([sentences.said(kept)[:MAX_MEANING], *unused.values()])

    def _matches(self, ranked: list[_Candidate], groups: list[set[str]]) -> Matches:
        """Those with every word that were not ranked follow, newest first."""
        first, having = [each.pk for each in ranked], Having(groups, self.unwanted)
        known = self.complete if groups is self.everywhere else self.strong
        ids = known if groups in (self.everywhere, self.prominent) else fulltext.ids(having)[0]
        if len(ids) == fulltext.MANY:
            return Matches(first, having)
        return Matches(first + sorted(set(ids) - self.shortlist, reverse=True))

    def _shortfall(self) -> str:
        closest = _("These are the closest we have.")
        if missing := ", ".join(f"“{word}”" for word in self.unknown[:4]):
            return f"{_('Nothing here mentions %s.') % missing} {closest}"
        return closest if self.complete else f"{_('Nothing matches every word.')} {closest}"


def _count(groups: list[set[str]]) -> list[int]:
    return list(map(len, fulltext.ids(*(Having([anywhere(terms)]) for terms in groups))))


def _vocabulary(word: str) -> Iterable[str]:
    """People seldom miss the first letter, but they do swap it with the second."""
    lengths = range(len(word) - 2, len(word) + 3)
    rows = Spelling.objects.filter(initial__in=list(word[:2]), length__in=lengths)
    return rows.values_list("word", flat=True)
