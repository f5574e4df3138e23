"""Compact JSON, the form in which every size here is measured."""

import json

from pydantic_core import PydanticSerializationError, from_json, to_json


def encode(value: object) -> bytes:
    try:
        return to_json(value, inf_nan_mode="strings", fallback=str)
    except PydanticSerializationError:
        # Half of an emoji, which a browser's JSON can hold and UTF-8 cannot.
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)
        return text.encode(errors="replace")


def dumps(value: object) -> str:
    return encode(value).decode()


def json_or_text(text: str) -> object:
    """The object or array that `text` spells, or else the text."""
    try:
        return from_json(text, allow_inf_nan=False) if text.lstrip()[:1] in ("{", "[") else text
    except ValueError:
        return text


def size(value: object) -> int:
    return len(encode(value))


def tokens(byte_count: int) -> int:
    """An estimate, on the high side: JSON requests measure about 4.2 bytes a token."""
    return byte_count * 2 // 7 + 1
