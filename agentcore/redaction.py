"""Keeps secrets out of results: ours by their value, and anyone's by their field's name.

APIs echo our keys in errors and in links to the next page, and a profile may hold its user's.
"""

import json
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any
from urllib.parse import quote

# Replacing anything shorter would garble ordinary data.
_SHORTEST = 6

HIDDEN = "[hidden]"
SECRET_NAMES = (
    r"pass(?:word|wd|phrase|code)\d?|pwd|secrets?|token|jwt|authorization|credentials?|otp"
    r"|(?:api|access|auth|refresh)[_-]?tokens|card[_-]?number|cv[cv]|(?:recovery|backup)[_-]?codes?"
    r"|(?:api|access|auth|secret|private|signing|encryption|session|licen[cs]e|master)[_-]?keys?"
)
_SECRET = re.compile(
    rf"({SECRET_NAMES})[_-]?(hash|digest|value|confirm(ation)?|again|repeat|\d)?$", re.IGNORECASE
)
_LIKE_A_KEY = re.compile(r"[!-~]*[^\W_]=*", re.ASCII)
# These say where a list goes on, and a model needs them.
_BOOKMARK = re.compile(
    r"(pag(e|ing|ination)|next|prev(ious)?|continuation|cursor|sync)[_-]?token$", re.IGNORECASE
)


@lru_cache(maxsize=4096)
def names_a_secret(name: str) -> bool:
    name = name.replace(" ", "_")
    return bool(_SECRET.search(name)) and not _BOOKMARK.search(name)


def mask(value: Any, is_secret: Callable[[str], bool]) -> Any:
    """A copy with `HIDDEN` for each text that is in or under a secret field."""
    return _rewritten(value, is_secret, lambda text, hidden: HIDDEN if hidden else text)


def mask_answer(value: Any, is_secret: Callable[[str], bool], sent: Any, *, refused: bool) -> Any:
    """As `mask`, and also wherever it repeats a secret that was `sent`.

    A refusal names its faults by their fields, so there a sentence under such a name stays.
    """
    known: list[str] = []

    def note(text: str, hidden: bool) -> str:
        if hidden:
            known.append(text)
        return text

    _rewritten(sent, is_secret, note)

    def rewrite(text: str, hidden: bool) -> str:
        if hidden and (not refused or _LIKE_A_KEY.fullmatch(text)):
            return HIDDEN
        for secret in known:
            text = text.replace(secret, HIDDEN) if len(secret) >= _SHORTEST else text
        return text

    return _rewritten(value, is_secret, rewrite)


def _rewritten(
    value: Any,
    is_secret: Callable[[str], bool],
    rewrite: Callable[[str, bool], object],
    hidden: bool = False,
) -> Any:
    if isinstance(value, dict):
        return {
            # A number is a secret only by its own name: further down it is an id or a lifetime.
            name: HIDDEN
            if type(each) is int and is_secret(str(name))
            else _rewritten(each, is_secret, rewrite, hidden or is_secret(str(name)))
            for name, each in value.items()
        }
    if isinstance(value, list):
        return [_rewritten(each, is_secret, rewrite, hidden) for each in value]
    return rewrite(value, hidden) if value and isinstance(value, str) else value


def spellings(secrets: Iterable[str]) -> list[bytes]:
    """Each secret as it stands in plain text, a URL or JSON."""
    found = {
        spelling.encode()
        for s in secrets
        if len(s) >= _SHORTEST
        for spelling in (s, quote(s, safe=""), json.dumps(s)[1:-1], s.replace("/", "\\/"))
    }
    return sorted(found, key=len, reverse=True)


def redact(content: bytes, spellings: Iterable[bytes]) -> bytes:
    for spelling in spellings:
        content = content.replace(spelling, b"[redacted]")
    return content
