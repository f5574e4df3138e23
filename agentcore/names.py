"""Names and descriptions in the form that every provider accepts."""

import heapq
import re
import unicodedata
import zlib
from collections.abc import Container, Iterable
from functools import lru_cache

from rapidfuzz import fuzz

MAX_NAME = 64
MAX_DESCRIPTION = 1024
FIND_TOOLS = "find_tools"

TOOL_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")
ARGUMENT_NAME = re.compile(r"[A-Za-z0-9_.-]{1,64}")
_MARKUP = re.compile(
    r"\{@link (?:[^ }]+ )?([^}]*)\}|\[([^\[\]]*)\]\([^)]*\)|\*\*([^*\n]+)\*\*"
    r"|</?(?:p|br|code|a|b|em|strong|ul|li)(?: [^<>]*)?/?>|\n *(?:>|#+) "
)
# The sign is all that tells `DateSent<` from `DateSent>`.
_COMPARISONS = {"<": "lt", "<=": "lte", ">": "gt", ">=": "gte", "!": "not", "!=": "not"}
_COMPARISON = re.compile(r"[<>!]=?$")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")


def tool_name(text: str) -> str:
    if TOOL_NAME.fullmatch(text):
        return text
    name = _plain(text, r"[^A-Za-z0-9_-]+")
    return name if TOOL_NAME.fullmatch(name) else _shorten(f"op_{name}")


@lru_cache(maxsize=8192)
def argument_name(text: str) -> str:
    if ARGUMENT_NAME.fullmatch(text):
        return text
    spelled = _COMPARISON.sub(lambda sign: f"_{_COMPARISONS[sign[0]]}", text)
    return _plain(spelled, r"[^A-Za-z0-9_.-]+")


def unique(name: str, taken: Container[str]) -> str:
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = _shorten(f"{name}_{number}")
    return candidate


def words(name: str) -> list[str]:
    """`getPetById` and `get_pet_by_id` both give get, pet, by, id."""
    return [word.lower() for word in _WORD.findall(name)]


def title(name: str) -> str:
    return " ".join(words(name)).capitalize()


def nearest(name: str, options: Iterable[str], count: int = 3) -> list[str]:
    """The options most like `name`, in spelling or in their words."""
    given = " ".join(words(name[:200]))

    def likeness(option: str) -> float:
        other = " ".join(words(option))
        return fuzz.ratio(given, other) + fuzz.token_set_ratio(given, other)

    return heapq.nlargest(count, options, key=likeness)


@lru_cache(maxsize=8192)
def prose(text: str, limit: int) -> str:
    """Documentation without its links and markup, which cost tokens, and clipped to `limit`."""
    plain = _MARKUP.sub(lambda m: m[m.lastindex] if m.lastindex else " ", text[: 4 * limit])
    return clip(plain, limit)


def clip(text: str, limit: int) -> str:
    """The text on one line, cut at the end of a sentence or word if it is over `limit`."""
    text = " ".join(text.split())
    if len(text) <= limit:
        return text
    end = text.rfind(". ", 0, limit)
    if end >= limit // 4:
        return text[: end + 1]
    return text[: limit - 1].rsplit(" ", 1)[0] + "…"


def _plain(text: str, unwanted: str) -> str:
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return _shorten(re.sub(unwanted, "_", letters).strip("_") or f"n{_digest(text)}")


def _shorten(name: str) -> str:
    # The end of a long name is what tells it from its siblings.
    if len(name) <= MAX_NAME:
        return name
    return f"{name[:20]}_{_digest(name)}_{name[-36:]}"


def _digest(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')) & 0xFFFFFF:06x}"
