"""Names and descriptions in the form that every provider accepts."""

import re
import unicodedata
import zlib
from collections.abc import Container

MAX_NAME = 64
MAX_DESCRIPTION = 1024
FIND_TOOLS = "find_tools"

TOOL_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")
ARGUMENT_NAME = re.compile(r"[A-Za-z0-9_.-]{1,64}")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")


def tool_name(text: str) -> str:
    if TOOL_NAME.fullmatch(text):
        return text
    name = _plain(text, r"[^A-Za-z0-9_-]+")
    return name if TOOL_NAME.fullmatch(name) else _shorten(f"op_{name}")


def argument_name(text: str) -> str:
    return text if ARGUMENT_NAME.fullmatch(text) else _plain(text, r"[^A-Za-z0-9_.-]+")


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
