"""Keeps secrets out of results: APIs echo keys, in errors and in links to the next page."""

import json
from collections.abc import Iterable
from urllib.parse import quote

# Replacing anything shorter would garble ordinary data.
_SHORTEST = 6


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
