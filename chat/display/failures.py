"""An API's refusal as sentences, whichever way the API writes its errors."""

import re
from collections.abc import Iterator
from typing import Any

from django.utils.text import Truncator
from django.utils.translation import gettext as _

from agentcore import Result
from chat.display import shapes

_SENTENCE_KEYS = ("detail", "message", "msg", "error_description", "title")
_FIELD_KEYS = ("attr", "field")
_NOT_FIELDS = {"errors", "error", "non_field_errors", "__all__", *_SENTENCE_KEYS}
_FOR_PROGRAMS = {"type", "code", "status", "status_code"}


def sentences(result: Result) -> list[str]:
    if (result.status or 500) >= 500:
        return [_("Something went wrong on our side. Please check before you try again.")]
    found = [
        about(field, text)
        for field, text in _faults(result.data, "", 8)
        # A whole page of HTML is no sentence.
        if not text.lstrip().startswith("<")
    ]
    unique = [Truncator(text).chars(400) for text in dict.fromkeys(found)]
    return unique[:8] or [_("That did not work (status %d).") % (result.status or 0)]


def about(field: str, text: str) -> str:
    return f"{shapes.label(field.replace('.', ' '))}: {text}" if field else text


def asks_to_sign_in(result: Result) -> bool:
    words = " ".join(sentences(result))
    return result.status in (401, 403) or bool(re.search(r"\b(sign|log)[ -]?in\b", words, re.I))


def dotted(path: str) -> str:
    """`lines[0].id` as a form names it: `lines.0.id`."""
    return re.sub(r"\[(\d+)\]", r".\1", path)


def _faults(data: Any, field: str, depth: int) -> Iterator[tuple[str, str]]:
    if isinstance(data, str):
        yield ("" if field in _NOT_FIELDS else field), data
    elif isinstance(data, list) and depth:
        for each in data[:20]:
            yield from _faults(each, field, depth - 1)
    elif isinstance(data, dict) and depth:
        if key := next((k for k in _SENTENCE_KEYS if isinstance(data.get(k), str)), None):
            named = next((data[k] for k in _FIELD_KEYS if isinstance(data.get(k), str)), field)
            yield from _faults(data[key], named, depth)
            return
        for key, value in data.items():
            if key in _FOR_PROGRAMS and not isinstance(value, list):
                continue
            inner = field if key in _NOT_FIELDS else f"{field}.{key}".strip(".")
            yield from _faults(value, inner, depth - 1)
