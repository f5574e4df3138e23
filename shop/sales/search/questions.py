"""Reading a request: which words matter, and which of them name the thing that is wanted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from hashlib import blake2b
from itertools import pairwise

from shop.core import money
from shop.sales.search import languages, words
from shop.sales.search.languages import Language

_AMOUNT = (
    r"\s*[$€£¥]?\s*(?P<whole>\d{1,3}(?:[,.]\d{3}){1,2}|\d{1,8})(?:[.,](?P<cents>\d\d?))?(?![\d,.]*\d)"
    r"\s*(?:[$€£¥]|(?:dollars?|dolares|bucks|euros?|pounds|usd|eur|gbp)\b"
    # "Under 5 kg" is no price.
    r"|(?=$|[,.;!?]|(?:and|but|for|in|please|that|with|para|y)\b))"
)
_PAUSE = re.compile(r"[,.;:!?()、。]|\s[-–—]\s")


@dataclass(eq=False)
class Word:
    """A word of a request, or one character of a script that has no spaces."""

    text: str
    script: str = "spaced"
    after_pause: bool = False
    #: It and all that it is hyphenated to, run together, as a SKU is indexed.
    hyphenated: str = ""
    #: Terms that it makes with its neighbours. Each stands for this word too.
    joined: set[str] = field(default_factory=set)

    @property
    def synonyms(self) -> set[str]:
        own = words.term(self.text)
        return {
            words.term(other)
            for word, others in languages.current().synonyms.items()
            if word[0] == own[0] and words.term(word) == own
            for other in others
        } - {own}

    @property
    def kinds(self) -> set[str]:
        """The terms of products that are such a thing, and do not merely mention it."""
        return {kind_term(term) for term in self.terms}

    @property
    def terms(self) -> set[str]:
        """A product that has any of these has the word."""
        if self.script != "spaced":
            return self.joined
        return {words.term(self.text)} | self.joined | self.synonyms


@dataclass
class Question:
    #: All that says something about a product.
    words: list[Word] = field(default_factory=list)
    #: Those that name what is wanted: "bag" in "a laptop bag for my sister".
    things: list[Word] = field(default_factory=list)
    #: Nouns beside a thing, on which its meaning may hang: "sleeping" in "sleeping bag".
    modifiers: list[Word] = field(default_factory=list)
    #: The things, and all else that is no colour, size or the like.
    nouns: list[Word] = field(default_factory=list)
    unwanted: list[Word] = field(default_factory=list)

    @property
    def key(self) -> str:
        """The term of a product whose whole name says just this."""
        said = " ".join(words.term(word.text) for word in [*self.words, *self.unwanted])
        return f"!{blake2b(said.encode(), digest_size=8).hexdigest()}"


def kind_term(term: str) -> str:
    return f"^{term}"


def asks_for_sale(text: str) -> tuple[str, bool]:
    """Take "on sale" out of a folded request, and say whether it was there."""
    rest, found = re.subn(rf"\b(?:{languages.current().on_sale})\b", " ", text)
    return rest, bool(found)


def price_bounds(text: str) -> tuple[str, money.Money | None, money.Money | None]:
    """Take "under $50" out of a request. Gives the rest, folded, and the least and most to pay."""
    language = languages.current()
    text = words.fold(text)
    bounds: list[money.Money | None] = []
    for phrase in (language.at_most, language.at_least):
        if found := re.search(rf"\b(?:{phrase}){_AMOUNT}", text):
            amount = Decimal(f"{re.sub('[,.]', '', found['whole'])}.{found['cents'] or 0}")
            bounds.append(int(amount.scaleb(money.precision())))
            text = f"{text[: found.start()]} {text[found.end() :]}"
        else:
            bounds.append(None)
    return text, bounds[1], bounds[0]


def scan(text: str) -> list[Word]:
    """Every word of a request, filler included."""
    folded = words.fold(text)
    found = list(_words(languages.UNSPACED_FILLER.sub(" ", folded))) or list(_words(folded))
    for first, second in pairwise(found):
        if first.script == second.script == "spaced" and not second.after_pause:
            pair = words.term(first.text + second.text)
            # "A corn" is not an acorn.
            if len(first.text) > 2 or first.text not in languages.current().filler:
                first.joined.add(pair)
                second.joined.add(pair)
    return found


def parse(scanned: list[Word]) -> Question:
    """Find the things by their place in the sentence: no word list could name them all."""
    language = languages.current()
    question = Question()
    asked = narrowing = settled = False
    for before, phrase in _phrases(scanned, language):
        for word in before:
            if word in language.asking:
                asked, narrowing = True, False
            elif word in language.linking and question.things and asked == settled:
                narrowing = True
        if before and len(phrase) > 1 and re.fullmatch(r"\d\d?", phrase[0].text):
            phrase = phrase[1:]  # "I need 2 shirts" says how many, not which
        if question.things and language.denying.intersection(before[-3:]):
            question.unwanted.append(phrase[0 if language.thing_first else -1])
            continue
        question.words += phrase
        nouns = [word for word in phrase if _is_noun(word, language)]
        question.nouns += [noun for noun in nouns if noun.script == "spaced"]
        if nouns and not narrowing:
            if asked and not settled:
                # What came before the asking was only the story behind it.
                question.things, question.modifiers, settled = [], [], True
            question.things.append(nouns.pop(0 if language.thing_first else -1))
            question.modifiers += [noun for noun in nouns if noun.script == "spaced"]
    return question


def _words(folded: str) -> Iterator[Word]:
    end = 0
    for chunk in words.CHUNK.finditer(folded):
        pause = bool(_PAUSE.search(folded, end, chunk.start()))
        run, script, end = chunk[0], str(chunk.lastgroup), chunk.end()
        if script == "spaced":
            parts = words.parts(run)
            whole = words.term("".join(parts)) if len(parts) > 1 else ""
            for at, part in enumerate(parts):
                yield Word(part, script, pause and not at, whole, {whole} - {""})
        elif len(run) > 1 or script == "han":
            size = min(words.GRAM[script], len(run))
            for at, character in enumerate(run):
                around = run[max(at - size + 1, 0) : at + size]
                yield Word(character, script, pause and not at, "", set(words.grams(around, size)))


def _phrases(scanned: list[Word], language: Language) -> Iterator[tuple[list[str], list[Word]]]:
    """Each run of words that matter, with the filler before it."""
    before: list[str] = []
    phrase: list[Word] = []
    for word in scanned:
        filler = word.text in language.filler and not word.hyphenated
        if phrase and (filler or word.after_pause):
            yield before, phrase
            before, phrase = [], []
        if filler:
            before.append(word.text)
        else:
            phrase.append(word)
    if phrase:
        yield before, phrase


def _is_noun(word: Word, language: Language) -> bool:
    return word.script != "spaced" or not (
        word.text in language.describing
        or language.adjective.fullmatch(word.text)
        or (word.text.isdigit() and len(word.text) < 4 and not word.hyphenated)
    )
