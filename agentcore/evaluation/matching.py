"""Whether a value contains a pattern.

An object may have more keys than its pattern, and a list more items, in any order. An empty list
matches only an empty list. Numbers match by value, also as text: 5, "5" and "5.00" are the same.
"""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any, TypeVar

A = TypeVar("A")
B = TypeVar("B")

# With no leading zero, which belongs to a code such as a postcode.
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")
#: What each operator takes.
_OPERATORS: dict[str, tuple[type, str]] = {
    "$contains": (str, "text"),
    "$any": (list, "a list"),
    "$length": (int, "a whole number"),
}
MAX_DEPTH = 64


def contains(value: Any, pattern: Any) -> bool:
    match pattern:
        case {"$contains": part}:
            return isinstance(value, str) and part.casefold() in value.casefold()
        case {"$any": options}:
            return any(contains(value, option) for option in options)
        case {"$length": length}:
            return isinstance(value, list) and len(value) == length
        case dict():
            return isinstance(value, dict) and all(
                contains(value.get(key), wanted) for key, wanted in pattern.items()
            )
        case [_, *_]:
            return isinstance(value, list) and len(pair(pattern, value, contains)) == len(pattern)
    if isinstance(value, bool) or isinstance(pattern, bool):
        return value is pattern
    return bool(_comparable(value) == _comparable(pattern))


def checked_pattern(pattern: Any, depth: int = 0) -> Any:
    """The pattern, or a `ValueError` if it uses an operator wrongly."""
    if depth > MAX_DEPTH:
        raise ValueError(f"It is nested more than {MAX_DEPTH} levels deep")
    if isinstance(pattern, dict):
        for key in pattern.keys() & _OPERATORS.keys():
            kind, words = _OPERATORS[key]
            if len(pattern) > 1 or not isinstance(pattern[key], kind):
                raise ValueError(f"{key} takes {words}, and stands alone in its object")
    if isinstance(pattern, dict | list):
        for child in pattern.values() if isinstance(pattern, dict) else pattern:
            checked_pattern(child, depth + 1)
    return pattern


def pair(wanted: Sequence[A], found: Sequence[B], fits: Callable[[B, A], bool]) -> dict[int, int]:
    """As many of `found` as can each be given to its own one of `wanted`, by their positions.

    Taking the first that fits would let a loose pattern use up what only a strict one matches.
    """
    options = [[at for at, item in enumerate(found) if fits(item, each)] for each in wanted]
    owners: dict[int, int] = {}

    def give(index: int, tried: set[int]) -> bool:
        for at in sorted(options[index], key=owners.__contains__):
            if at not in tried:
                tried.add(at)
                if at not in owners or give(owners[at], tried):
                    owners[at] = index
                    return True
        return False

    for index in range(len(wanted)):
        give(index, set())
    return owners


def pair_in_order(
    wanted: Sequence[A], found: Sequence[B], fits: Callable[[B, A], bool]
) -> dict[int, int]:
    """As `pair`, but each comes after the one before it."""
    owners: dict[int, int] = {}
    for at, item in enumerate(found):
        if len(owners) < len(wanted) and fits(item, wanted[len(owners)]):
            owners[at] = len(owners)
    return owners


def _comparable(value: Any) -> Any:
    is_number = isinstance(value, int | float) or (
        isinstance(value, str) and _NUMBER.fullmatch(value)
    )
    return Decimal(str(value)) if is_number else value
