"""Text to terms: the one spelling under which a word is indexed and looked up."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import Stemmer

from shop.sales.search import languages

MAX_TERM = 40

HIRAGANA = "\u3041-\u309f"
KATAKANA = "\u30a1-\u30fa\u30fc-\u30ff"
HAN_AND_HANGUL = "\u3005\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003134f"
_LETTERS = f"[^\\W_{HIRAGANA}{KATAKANA}{HAN_AND_HANGUL}]+"
#: A word, with any others that it is hyphenated to, or a run of one script that has no spaces.
CHUNK = re.compile(
    f"(?P<spaced>{_LETTERS}(?:[-_]{_LETTERS}|(?<=\\d)[./]\\d+)*)"
    f"|(?P<han>[{HAN_AND_HANGUL}]+)|(?P<katakana>[{KATAKANA}]+)|(?P<hiragana>[{HIRAGANA}]+)"
)
#: How many characters make a term, where there are no spaces to tell. Kana are only syllables.
GRAM = {"han": 2, "katakana": 3, "hiragana": 3}

_PARTS = re.compile("[-_./]")
_PLAIN = {
    **dict.fromkeys([*range(0x300, 0x370), *map(ord, "'’ʼ\u00ad")]),
    **str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "\u2010": "-"}),
}


def fold(text: str) -> str:
    """Without case, accents or apostrophes: "Men's Café" becomes "mens cafe"."""
    if text.isascii():
        return text.lower().replace("'", "")
    # Left alone, ™ would become letters of the word before it.
    apart = unicodedata.normalize("NFKD", text.replace("™", " ")).casefold()
    return unicodedata.normalize("NFC", apart.translate(_PLAIN))


def parts(chunk: str) -> list[str]:
    return [chunk] if chunk.isalnum() else _PARTS.split(chunk)


def term(word: str) -> str:
    """The term for a folded word: "jackets" and "jacket" have the same one."""
    return _terms(word, languages.code())[0]


def grams(run: str, size: int) -> list[str]:
    return [run[start : start + size] for start in range(len(run) - size + 1)]


def spellings(text: str) -> list[str]:
    """The folded words of a text, apart from those in scripts that have no spaces."""
    return [word for chunk, *_ in CHUNK.findall(fold(text)) if chunk for word in parts(chunk)]


def terms(text: str, *, prose: bool = False) -> Iterator[str]:
    """Every term under which a text is found. Prose is not found by its filler or its grammar."""
    code = languages.code()
    skipped = languages.current().filler if prose else ()
    for spaced, han, katakana, hiragana in CHUNK.findall(fold(text)):
        if spaced:
            words = parts(spaced)
            for word in [*words, "".join(words)] if len(words) > 1 else words:
                if word not in skipped:
                    yield _terms(word, code)[0]
        elif han:
            yield from [*han, *grams(han, 2)]
        elif katakana or not prose:
            yield from [*grams(katakana or hiragana, 2), *grams(katakana or hiragana, 3)]


def roots(text: str) -> set[str]:
    """What its nouns derive from, by which it is found too: "hike" for "hiking boots"."""
    code = languages.code()
    return {root for word in spellings(text) for root in _terms(word, code)[1:]}


def pairs(text: str) -> list[str]:
    """Terms for neighbours run together, so that "beanbag" and "bean bag" find each other."""
    return [term(first + second) for first, second in pairwise(spellings(text))]


@lru_cache(maxsize=50_000)
def _terms(word: str, code: str) -> tuple[str, ...]:
    language = languages.current()
    word = word[:MAX_TERM]
    if not word.isalpha():
        return (word,)
    if word in language.irregular:
        return (language.irregular[word],)
    try:
        # A stemmer cannot be shared between threads, and is cheap to make.
        stem: str = Stemmer.Stemmer(code, 0).stemWord(word)
    except KeyError:
        stem = word
    noun = language.derived.fullmatch(word)
    return (noun[1], stem) if noun and noun[1] != stem else (stem,)
