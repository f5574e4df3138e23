"""Keeps what the site calls secret, such as a gift card's code, out of stored conversations."""

import re
from typing import Any, TypeVar

from agentcore import HIDDEN
from chat.conf import config

Value = TypeVar("Value")


def patterns() -> list[re.Pattern[str]]:
    return [re.compile(each) for each in config().secrets]


def hidden(value: Value) -> Value:
    """A copy of some JSON with none of them. What a pattern's groups capture is kept."""
    for pattern in patterns():
        value = _without(pattern, value)
    return value


def blanked(value: Any) -> Any:
    """For a form's values: half of a code, sent again, could only be refused."""
    if isinstance(value, list):
        return [blanked(each) for each in value]
    if isinstance(value, dict):
        return {name: blanked(each) for name, each in value.items()}
    return "" if isinstance(value, str) and hidden(value).startswith(f"{HIDDEN} ") else value


def _without(pattern: re.Pattern[str], value: Any) -> Any:
    if isinstance(value, str):
        return pattern.sub(lambda found: " ".join([HIDDEN, *found.groups("")]), value)
    if isinstance(value, list):
        return [_without(pattern, each) for each in value]
    if isinstance(value, dict):
        # A provider signs what it wants echoed, and refuses it once it is changed.
        return {k: each if k == "echo" else _without(pattern, each) for k, each in value.items()}
    return value
