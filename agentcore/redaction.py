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
    r"pass(?:word|wd|phrase|code)\d?|secrets?|token|jwt|authorization|session[_-]?key"
    r"|(?:api|access|auth|secret|private|signing|encryption)[_-]?keys?|card[_-]?number|cv[cv]"
    r"|(?:recovery|backup)[_-]?codes?"
)
_SECRET = re.compile(rf"({SECRET_NAMES})([_-]?(hash|digest|value))?$", re.IGNORECASE)
# These say where a list goes on, and a model needs them.
_BOOKMARK = re.compile(
    r"(pag(e|ing|ination)|next|prev(ious)?|continuation|cursor|sync)[_-]?token$", re.IGNORECASE
)


@lru_cache(maxsize=4096)
def names_a_secret(name: str) -> bool:
    return bool(_SECRET.search(name)) and not _BOOKMARK.search(name)


def mask(value: Any, is_secret: Callable[[str], bool], *, hidden: bool = False) -> Any:
    """A copy with `HIDDEN` for each text that is in or under a secret field."""
    if isinstance(value, dict):
        return {
            name: mask(each, is_secret, hidden=hidden or is_secret(str(name)))
            for name, each in value.items()
        }
    if isinstance(value, list):
        return [mask(each, is_secret, hidden=hidden) for each in value]
    return HIDDEN if hidden and value and isinstance(value, str) else value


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
