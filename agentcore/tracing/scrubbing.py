"""Makes a span fit to keep: of a bounded size, and with no secrets.

A secret is known by its value, by its field's name, or by its look. The last errs towards hiding:
an id that looks like a key is a small loss to a trace.
"""

import os
import re
from collections.abc import Iterable
from typing import Any

from agentcore.jsontext import json_or_text, size
from agentcore.redaction import HIDDEN, SECRET_NAMES
from agentcore.summary import RESULT_BYTES, summarise
from agentcore.tool import Result
from agentcore.tracing.trace import Span

NAME_CHARACTERS = 128
# A shorter value, such as "demo", would blank out ordinary words.
_SHORTEST = 8
_RECOGNISABLE = 16

_NAMES = rf"{SECRET_NAMES}|cookies?|signature|session_?id|link[_-]?key"
_SECRET_VARIABLE = re.compile(r"(KEY|SECRET|PASSWORD|TOKEN)$")
_SECRET_FIELD = re.compile(rf"({_NAMES}|(pay|payment|checkout|action)_?(url|link))$", re.I)
_REST = r"""[^\s"'<>)\]]+"""
_LED_UP_TO = re.compile(
    rf"""(
        \b(?:Bearer|Basic)\ (?=[\w.=+/-]{{12}})
        | /(?:link|key|token|reset)/
        | (?i:{_NAMES})["']?\ ?[=:]\ ?["']?(?:(?:Bearer|Basic|Token)\ )?
        | (?i:pass(?:word|phrase|code)\ is\ ["']?)
    )(?!\[hidden){_REST}""",
    re.X,
)
_ADDRESS = re.compile(rf"(https?://)(?:[^\s/@]{{1,200}}@)?({_REST})")
_QUERY = re.compile(r"([?#]).+")
_LONG_WORD = re.compile(r"(/?)([A-Za-z0-9_-]{20,})")
_HEX = re.compile(r"[0-9a-f]{32}")
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_CARD = re.compile(r"(?<![\w-])[2-6](?:[ -]?\d){14,15}(?![\w-])")


class Scrubber:
    """Hides `secrets`, those in the environment's variables, and what looks like one.

    A secret is given as its value, or as a compiled pattern.
    """

    def __init__(self, secrets: Iterable[str | re.Pattern[str]] = ()) -> None:
        ambient = [os.environ[name] for name in os.environ if _SECRET_VARIABLE.search(name)]
        given = [*secrets, *ambient]
        self._patterns = [each for each in given if isinstance(each, re.Pattern)]
        known = {each.strip() for each in given if isinstance(each, str)}
        self._known = sorted((s for s in known if len(s) >= _SHORTEST), key=len, reverse=True)

    def span(self, span: Span, limit: int = RESULT_BYTES) -> Span:
        """A copy in which each part of the content is JSON of at most about `limit` bytes."""
        omit = span.content.get("omit", frozenset())
        content = {
            name: self._part(part, omit, limit)
            for name, part in span.content.items()
            if name != "omit" and part not in ("", [], None)
        }
        facts = {name: fact for name, fact in span.facts.items() if fact != ""}
        if "id" in facts:
            facts["id"] = facts["id"][:NAME_CHARACTERS]
        name = self.text(span.name[:NAME_CHARACTERS]) if span.kind == "fault" else span.name
        return Span(span.kind, name, span.start, span.seconds, span.error, facts, content)

    def _part(self, part: Any, omit: frozenset[str], limit: int) -> Any:
        if isinstance(part, Result):
            part = json_or_text(summarise(part, omit=omit, limit=limit))
        if isinstance(part, str):
            cut = part.encode(errors="replace")[:limit].decode(errors="ignore")
            return self.text(cut) + ("…" if len(cut) < len(part) else "")
        if size(part) > limit:
            part = json_or_text(summarise(Result(ok=True, data=part), limit=limit))
        return self.value(part)

    def value(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, list):
            return [self.value(each) for each in value]
        if isinstance(value, dict):
            return {
                self.text(name): HIDDEN if each and _SECRET_FIELD.search(name) else self.value(each)
                for name, each in value.items()
            }
        return value

    def text(self, text: str) -> str:
        if len(text) < _SHORTEST:
            return text
        for pattern in self._patterns:
            text = pattern.sub(HIDDEN, text)
        for secret in self._known:
            # By its start too, because cutting a text to size can leave half of a secret.
            if (start := secret[:_RECOGNISABLE]) in text:
                text = re.sub(rf"{re.escape(start)}\S*", HIDDEN, text.replace(secret, HIDDEN))
        text = _ADDRESS.sub(lambda url: url[1] + _QUERY.sub(r"\1…", url[2]), text)
        text = _LED_UP_TO.sub(rf"\1{HIDDEN}", text)
        text = _LONG_WORD.sub(lambda w: w[1] + HIDDEN if _is_key(w[2], bool(w[1])) else w[0], text)
        return _CARD.sub(lambda number: HIDDEN if _is_card(number[0]) else number[0], text)


def _is_key(word: str, is_in_path: bool) -> bool:
    is_mixed = word != word.lower() and word != word.upper()
    if is_in_path:
        return bool(is_mixed or _HEX.search(word) or _UUID.search(word))
    has_digit = any(character.isdigit() for character in word)
    return bool((is_mixed and has_digit) or _HEX.search(word) or word.startswith(("sk-", "sk_")))


def _is_card(number: str) -> bool:
    """The Luhn check."""
    digits = [int(character) for character in reversed(number) if character.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
