"""Reading what a shopper typed: the words to look for, and the limits that are no such words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import dropwhile, takewhile

from shop.core import money
from shop.sales.search import languages, words

#: Further words are left to the meaning, so that a long request costs little more than a short one.
MAX_WORDS = 12

_NUMBER = r"\s*[$€£¥]?\s*((?:\d{1,3}(?:[,.]\d{3}){1,2}|\d{1,8})(?:[.,]\d\d?)?)(?![\d,.]*\d)\s*"
_CURRENCY = r"(?:[$€£¥]|(?:dollars?|dolares|bucks|euros?|pounds|usd|eur|gbp)\b)"
# "Under 5 kg" is no price, but "under $5 blue" is.
_NO_UNIT = r"(?=$|[,.;!?]|(?:and|but|for|in|on|please|size|that|with|para|y)\b)"
_AMOUNT = rf"(?P<sign>(?=\s*[$€£¥]))?{_NUMBER}(?:{_CURRENCY}|(?(sign)|{_NO_UNIT}))"
_LETTER_SIZE = r"x{0,3}[sl]|m|[2-5]xl|small|medium|(?:x-?|extra )?large"


@dataclass(eq=False)
class Word:
    text: str
    #: As typed, with what lies between it and the next word.
    typed: str
    #: It and all that it is hyphenated to, run together.
    compound: str

    @property
    def is_filler(self) -> bool:
        return self.text in languages.current().filler and self.compound == words.term(self.text)


@dataclass
class Sentence:
    #: Filler included.
    words: list[Word] = field(default_factory=list)
    #: "Hood" in "a jacket without a hood".
    unwanted: list[str] = field(default_factory=list)
    size: str = ""
    min_price: money.Money | None = None
    max_price: money.Money | None = None
    on_sale: bool = False
    #: The value of a `Sort`.
    order: str = ""


def read(text: str) -> Sentence:
    language, sentence, rest = languages.current(), Sentence(), words.fold(text)

    def take(pattern: str) -> list[str]:
        """Cut a phrase out of the text. Gives it, and then what its groups hold."""
        nonlocal rest
        if not (found := re.search(rf"\b(?:{pattern})", rest)):
            return []
        rest = f"{rest[: found.start()]} {rest[found.end() :]}"
        return [found[0], *filter(None, found.groups())]

    start, middle = language.between
    if ends := take(f"{start}{_NUMBER}{_CURRENCY}? ?{middle}{_AMOUNT}"):
        sentence.min_price, sentence.max_price = sorted(map(_amount, ends[1:]))
    if most := take(f"(?:{language.at_most}){_AMOUNT}"):
        sentence.max_price = _amount(most[1])
    if least := take(f"(?:{language.at_least}){_AMOUNT}"):
        sentence.min_price = _amount(least[1])
    sentence.on_sale = bool(take(rf"(?:{language.on_sale})\b"))
    orders = [order for order, phrase in language.orders.items() if take(rf"(?:{phrase})\b")]
    sentence.order = next(iter(orders), "")
    if size := take(
        rf"(?:{language.size}):? ?({_LETTER_SIZE}|\d+(?:\.\d)?[a-z]*)\b"
        rf"|in (?:an? )?({_LETTER_SIZE})\b\s*{_NO_UNIT}"
    ):
        sentence.size = size[1]
    take(language.quantity)
    sentence.words, sentence.unwanted = _without_denial(scan(rest))
    return sentence


def scan(folded: str) -> list[Word]:
    text = languages.UNSPACED_FILLER.sub(" ", folded).strip() or folded
    found = list(words.WORD.finditer(text))
    ends = [each.start() for each in found[1:]] + [len(text)]
    compounds = {at: x[0] for x in words.COMPOUND.finditer(text) for at in range(*x.span())}
    joined = {compound: words.joined(compound) for compound in {"", *compounds.values()}}
    return [
        Word(each[1] or each[2], text[each.start() : end], joined[compounds.get(each.start(), "")])
        for each, end in zip(found, ends, strict=False)
    ]


def said(scanned: Sequence[Word]) -> str:
    """The text without "do you have any" at its start, but with the "can" of "can opener"."""
    needing = languages.current().needing
    rest = list(dropwhile(lambda word: word.is_filler and word.text not in needing, scanned))
    kept = rest if rest and len(scanned) - len(rest) > 1 else scanned
    return "".join(word.typed for word in kept).strip()


def telling(scanned: Sequence[Word]) -> list[Word]:
    """Those that say something about a product, each once."""
    return list({word.text: word for word in scanned if not word.is_filler}.values())[:MAX_WORDS]


def _without_denial(scanned: list[Word]) -> tuple[list[Word], list[str]]:
    """What is denied runs to the next filler. Nothing is, until something has been asked for."""
    denying, asked = languages.current().denying, False
    for at, word in enumerate(scanned):
        if asked and word.text in denying:
            after = list(dropwhile(lambda each: each.is_filler, scanned[at + 1 :]))
            denied = list(takewhile(lambda each: not each.is_filler, after))[:MAX_WORDS]
            return scanned[:at] + after[len(denied) :], [each.text for each in denied]
        asked = asked or not word.is_filler
    return scanned, []


def _amount(number: str) -> money.Money:
    whole, cents = re.findall(r"^(.*?)(?:[.,](\d\d?))?$", number)[0]
    return int(Decimal(f"{re.sub('[,.]', '', whole)}.{cents or 0}").scaleb(money.precision()))
