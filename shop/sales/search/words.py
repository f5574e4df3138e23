"""Text to terms: the one spelling under which a word is indexed and looked up."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b
from itertools import pairwise

import Stemmer

from shop.sales.search import languages

MAX_TERM = 40

_KANA = "\u3041-\u309f\u30a1-\u30fa\u30fc-\u30ff"
_HAN_AND_HANGUL = "\u3005\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003134f"
UNSPACED = _KANA + _HAN_AND_HANGUL
#: Letters and digits part, so that "12oz" is "12 oz". Where there are no spaces to tell, each
#: character is a word, but kana are only syllables and count in overlapping twos.
WORD = re.compile(
    rf"([^\W\d_{UNSPACED}]+|\d+(?:[./]\d+)?|[{_HAN_AND_HANGUL}])|(?=([{_KANA}]{{2}}))."
)
#: Words with no space between them, as in "t-shirt" or "wh-1000xm4".
COMPOUND = re.compile(rf"[^\W{UNSPACED}]+(?:[-./][^\W{UNSPACED}]+)*")

_PLAIN = {
    **dict.fromkeys([*range(0x300, 0x370), *map(ord, "'’ʼ\u00ad")]),
    **str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "\u2010": "-"}),
    0x2044: "/",  # as in ½
}


def fold(text: str) -> str:
    """Without case, accents or apostrophes: "Men's Café" becomes "mens cafe"."""
    if text.isascii():
        return text.lower().replace("'", "")
    # Left alone, ™ would become letters of the word before it.
    apart = unicodedata.normalize("NFKD", text.replace("™", " ")).casefold()
    return unicodedata.normalize("NFC", apart.translate(_PLAIN))


def split(folded: str) -> list[str]:
    return [word or kana for word, kana in WORD.findall(folded)]


def term(word: str) -> str:
    """The term for a folded word: "jackets" and "jacket" have the same one."""
    return _term(word, languages.code())


def joined(folded: str) -> str:
    """The term for several words run together."""
    return term("".join(split(folded)))


def terms(folded: str, *, pairs: bool) -> set[str]:
    """Every term under which a text is found.

    Neighbours run together let "beanbag" and "bean bag" find each other.
    """
    found = split(folded)
    found += map("".join, list(pairwise(found))) if pairs else ()
    found += ("".join(split(each)) for each in COMPOUND.findall(folded) if not each.isalpha())
    code = languages.code()
    return {_term(word, code) for word in found if word}


def key(kind: str, parts: Iterable[str]) -> str:
    """A term that no text has, for something that must match whole."""
    return f"={blake2b(''.join([kind, ':', *parts]).encode(), digest_size=8).hexdigest()}"


@lru_cache(maxsize=50_000)
def _term(word: str, code: str) -> str:
    word = word[:MAX_TERM]
    if irregular := languages.current().irregular.get(word):
        return irregular
    try:
        # A stemmer cannot be shared between threads, and is cheap to make.
        return str(Stemmer.Stemmer(code, 0).stemWord(word)) or word
    except KeyError:
        return word
