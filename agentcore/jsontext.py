"""Compact JSON, the form in which every size here is measured."""

from pydantic_core import to_json


def encode(value: object) -> bytes:
    return to_json(value, inf_nan_mode="strings", fallback=str)


def dumps(value: object) -> str:
    return encode(value).decode()


def size(value: object) -> int:
    return len(encode(value))
