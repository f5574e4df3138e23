"""Finding the products that a sentence asks for, whatever their prices and stock.

The full-text index and the vectors each put forward a shortlist, and only those are scored.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import inf
from statistics import fmean

from django.utils.translation import gettext as _

from shop.sales.models import SearchEntry, Spelling, Synonyms
from shop.sales.search import fulltext, languages, ranking, sentences, spelling, vectors, words
from shop.sales.search.entries import IN_LABEL, IN_PROSE, anywhere, keys, prominently
from shop.sales.search.fulltext import Having
from shop.sales.search.ranking import NAME, Query
from shop.sales.search.sentences import Sentence

#: How many products the words put forward, and how many the meaning does.
SHORTLIST = 120
#: How much a word counts outside the name.
WEIGHTS = {IN_LABEL: NAME / 2, IN_PROSE: NAME / 8}
#: The share of the best score that a result needs in the first `FEW` places, and after them. What
#: is sorted or filtered needs the latter, so that the cheapest jacket is a jacket.
NEAR, FIT, FEW = 0.25, 0.75, 12
#: What it adds to the words' share to name the size, to lack the unwanted, or to be in the category.
EXTRA = 0.2
#: What it adds to be like the best three, which carries what the words found over to the meaning.
FEEDBACK = 0.15
#: Words in a description may be there by chance. At this cosine, the meaning bears them out.
SURE = 0.5
#: In characters: how much of a request is embedded.
MAX_MEANING = 200


@dataclass(frozen=True)
class Matches:
    #: Best first.
    ranked: list[int] = field(default_factory=list)
    #: Where more have every word than were ranked: all of those.
    rest: Having | None = None
    #: Whether those are too many to count.
    is_common: bool = False


@dataclass(frozen=True)
class Found:
    #: None where the request names no kind of product, so that any will do.
    all: Matches | None = None
    #: Without those that are only like what was asked for.
    fitting: Matches | None = None
    #: Whether the best one is all that was asked for.
    is_exact: bool = True
    #: For the shopper: which typos were mended, and how the results fall short.
    corrections: str = ""
    shortfall: str = ""
    #: Whether the best one has the size that was asked for in its name.
    names_size: bool = False


@dataclass
class _Candidate:
    pk: int
    #: Its terms that the request bears on, each with the mark of its place.
    terms: set[str]
    name_length: int
    vector: vectors.Vectors | None
    cosine: float | None
    score: float = 0

    def has(self, *groups: set[str]) -> bool:
        return not any(map(self.terms.isdisjoint, groups))


def read(text: str) -> Sentence:
    """A product's whole name sets no limits, even if it is "Gifts under $20"."""
    sentence, plain = sentences.read(text), Sentence(sentences.scan(words.fold(text)))
    is_cut = len(sentence.words) < len(plain.words)
    name = Having([{words.key("name", (word.text for word in plain.words))}])
    return plain if is_cut and any(fulltext.newest(name)) else sentence


def find(text: str, sentence: Sentence) -> Found:
    if not sentence.words:
        return _nothing(text) if text.strip() and sentence == Sentence() else Found()
    search = _Search(text, sentence)
    telling = sentences.telling(sentence.words)
    if (telling or search.strong or search.by_name) and (ranked := search.ranked()):
        return search.judge(ranked)
    if all(word.text in languages.current().giving for word in telling):
        return Found(shortfall=_("Here is some of what we have."))
    return _nothing(sentences.said(sentence.words))


def _nothing(text: str) -> Found:
    note = _("Nothing here matches “%s”.") % text.strip(" ?!.,")[:100]
    return Found(Matches(), Matches(), is_exact=False, shortfall=note)


class _Search:
    def __init__(self, text: str, sentence: Sentence) -> None:
        self.text, self.sentence, language = text, sentence, languages.current()
        self.synonyms = Synonyms.groups()
        self.mended = ranking.correct(sentence.words, self.synonyms, _count, _vocabulary)
        self.unwanted = [anywhere([words.term(word)]) for word in sentence.unwanted]
        denials = (form.format(word) for form in language.lacking for word in sentence.unwanted)
        self.lacking = anywhere(map(words.term, denials))
        self._look_up()
        self.size = {words.joined(sentence.size)} - {""}
        self.colours = [word for word in self.groups if word.text in language.colours]
        # A blue shirt is no answer to "a blue laptop for my wife".
        vague = language.colours | language.giving
        self.subject = [word for word in self.groups if word.text not in vague] or [*self.groups]

    def _look_up(self) -> None:
        """Ask the index for the products with each word, with every word, and by that name."""
        self.query = Query.of(self.sentence.words, self.synonyms)
        self.groups = {word: anywhere(terms) for word, terms in self.query.terms.items()}
        self.everywhere = list(self.groups.values())
        self.prominent = [prominently(terms) for terms in self.query.terms.values()]
        texts = self.text, sentences.said(self.sentence.words)
        names, skus, self.kind = (keys(kind, *texts) for kind in ("name", "sku", "kind"))
        self.by_name, self.by_sku, self.of_kind, self.strong, self.complete, *lists = (
            fulltext.newest(
                *map(
                    Having, ([names | skus], [skus], [self.kind], self.prominent, self.everywhere)
                ),
                *(Having([terms]) for terms in self.prominent + self.everywhere),
            )
        )
        if self.of_kind:
            # Where "Snowboards" is a category, those in "Snowboard Boots" are not meant.
            self.prominent = [self.kind | terms for terms in self.query.terms.values()]
        count = len(self.groups)
        #: For each word, those that have it prominently, and those that have it at all.
        self.having = {word: lists[at::count] for at, word in enumerate(self.groups)}
        self.unknown = [word for word, lists in self.having.items() if not any(lists)]

    def ranked(self) -> list[_Candidate]:
        size = SearchEntry.objects.all()[: 10 * fulltext.MANY].count()
        # A word in every description may still be rare in names.
        rarity = {w: ranking.rarity(len(a or b), size) for w, (a, b) in self.having.items()}
        candidates = self._answers(self._candidates(rarity))
        usual_length = fmean([each.name_length for each in candidates] or [1]) or 1
        for each in candidates:
            extras = sum(map(each.has, (self.size, self.lacking, self.kind)))
            by_words = self.query.score(rarity, _counts(each, usual_length))
            each.score = ranking.blend(by_words + EXTRA * extras, each.cosine)
        candidates.sort(key=lambda each: (-each.score, -each.pk))
        kept = [
            each
            for at, each in enumerate(candidates)
            if each.score >= (NEAR if at < FEW else FIT) * candidates[0].score
            or each.has(*self.everywhere)
            or each.pk in self.by_name
        ]
        best = [each.vector * each.score for each in kept[:3] if each.vector is not None]
        typical = sum(best) / (sum(each.score for each in kept[:3]) or 1)

        def place(each: _Candidate) -> tuple[bool, float]:
            likeness = each.score if each.vector is None else float((each.vector * typical).sum())
            return each.pk not in self.by_name, -round(each.score + FEEDBACK * likeness, 4)

        return sorted(kept, key=place)

    def judge(self, ranked: list[_Candidate]) -> Found:
        best, complete = ranked[0], [each for each in ranked if each.has(*self.everywhere)]
        enough = inf if self.of_kind else FIT * max(each.score for each in complete or ranked)
        fitting = [x for x in complete or ranked if x.score >= enough or x.has(*self.prominent)]
        is_sure = best in complete and (best.cosine is None or best.cosine >= SURE)
        is_exact = is_sure or best.has(*self.prominent) or best.pk in self.by_name
        mended = _("Read “%(typed)s” as “%(meant)s”.")
        return Found(
            self._matches(ranked, self.everywhere, self.complete),
            self._matches(fitting, self.prominent, self.strong)
            if self.strong
            else self._matches(fitting, self.everywhere, self.complete),
            is_exact,
            " ".join(mended % {"typed": a, "meant": b} for a, b in self.mended.items() if b),
            "" if is_exact else self._shortfall(),
            best.has(self.size),
        )

    def _candidates(self, rarity: dict[sentences.Word, float]) -> list[_Candidate]:
        votes: dict[int, float] = defaultdict(float)
        voters = [(ids, rarity[word]) for word, lists in self.having.items() for ids in lists]
        if self.unwanted:
            voters += [(ids, 1) for ids in fulltext.newest(Having([self.lacking]))]
        for ids, worth in [*voters, (self.complete, 100), (self.strong, 100), (self.by_name, 1000)]:
            for pk in ids:
                votes[pk] += worth
        self.shortlist = set(sorted(sorted(votes), key=votes.__getitem__)[-SHORTLIST:])
        known, cosines, self.related, self.lookalikes = {}, {}, inf, set[str]()
        if model := vectors.model():
            [meaning] = model.embed([text := self._meaning()])
            self.shortlist.update(vectors.around(meaning, SHORTLIST))
            known = vectors.of(self.shortlist)
            cosines = {pk: float(vector @ meaning) for pk, vector in known.items()}
            self.related, self.lookalikes = ranking.related(text), self._lookalikes()
        wanted = anywhere(self.query.phrases).union(
            self.size, self.lacking, self.kind, self.lookalikes, *self.everywhere, *self.unwanted
        )
        rows = SearchEntry.objects.filter(pk__in=self.shortlist)
        return [
            _Candidate(
                pk, wanted.intersection(terms.split()), length, known.get(pk), cosines.get(pk)
            )
            for pk, terms, length in rows.values_list("pk", "terms", "name_length")
        ]

    def _meaning(self) -> str:
        """The text to embed. To the model, any two blue things are much alike."""
        left_out = [] if self.complete or self.subject == self.colours else self.colours
        # It may not know that a toque is a beanie, which is the only word that the shop uses.
        others = self.query.synonyms
        uses = _count([{term} for term in others])
        unused = [term for term, used in zip(others, uses, strict=True) if not used]
        left_out = left_out + [word for word in self.groups if words.term(word.text) in unused]
        said = sentences.said([word for word in self.sentence.words if word not in left_out])
        return " ".join([said[:MAX_MEANING], *(others[term] for term in unused)]).strip()

    def _lookalikes(self) -> set[str]:
        """Nor is a real word a typo to be mended by the model, which likens shirts to skirts."""
        if self.subject[1:] or self.subject[0] not in self.unknown:
            return set()
        typed = self.subject[0].text
        slips = spelling.guesses(typed, _vocabulary(typed))
        return {words.term(word) for word in slips if slips[word] == 1}

    def _answers(self, candidates: list[_Candidate]) -> list[_Candidate]:
        """Those that something speaks for, and nothing against."""
        subject = [self.groups[word] for word in self.subject]
        colours = [self.groups[word] for word in self.colours if self.complete]
        # Beside the thing itself, one that shares none of its words must be very like it.
        related = SURE if any(each.has(*subject) for each in candidates) else self.related

        def answers(each: _Candidate) -> bool:
            if self.by_sku:
                return each.has(*self.prominent)
            if self.unwanted and each.has(*self.unwanted) and not each.has(self.lacking):
                return False
            if any(map(each.has, subject)):
                return each.has(*colours)
            return (each.cosine or 0) >= related and not (colours or each.has(self.lookalikes))

        return [each for each in candidates if each.pk in self.by_name or answers(each)]

    def _matches(self, ranked: list[_Candidate], terms: list[set[str]], ids: list[int]) -> Matches:
        is_common = len(ids) == fulltext.MANY
        is_all = self.shortlist.issuperset(ids) and not is_common
        rest = None if is_all else Having(terms, self.unwanted)
        return Matches([each.pk for each in ranked], rest, is_common)

    def _shortfall(self) -> str:
        closest = _("These are the closest we have.")
        if missing := ", ".join(f"“{word.text}”" for word in self.unknown[:4]):
            return f"{_('Nothing here mentions %s.') % missing} {closest}"
        return closest if self.complete else f"{_('Nothing matches every word.')} {closest}"


def _counts(each: _Candidate, usual_length: float) -> dict[str, float]:
    """A word says more about a product in a short name than in a long one."""
    in_name = NAME / (0.25 + 0.75 * each.name_length / usual_length)
    counts: dict[str, float] = defaultdict(float)
    for term in each.terms:
        counts[term.lstrip(IN_LABEL + IN_PROSE)] += WEIGHTS.get(term[0], in_name)
    return counts


def _count(groups: list[set[str]]) -> list[int]:
    return list(map(len, fulltext.newest(*(Having([anywhere(terms)]) for terms in groups))))


def _vocabulary(word: str) -> Iterable[str]:
    """People seldom miss the first letter, but they do swap it with the second."""
    lengths = range(len(word) - 2, len(word) + 3)
    rows = Spelling.objects.filter(initial__in=list(word[:2]), length__in=lengths)
    return rows.values_list("word", flat=True)
