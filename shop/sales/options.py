"""A variant's options: as people type them, and as they are compared."""

import re
from collections.abc import Iterable, Sequence
from hashlib import blake2b

from django.utils.translation import gettext as _

from shop.core.errors import Invalid
from shop.sales.search.words import fold

MAX_OPTIONS = 10
MAX_LENGTH = 255

_SIZES = [
    *("xxs", "xs", "s", "small", "m", "medium", "l", "large"),
    *("xl", "xxl", "2xl", "xxxl", "3xl", "4xl"),
]

Pairs = Iterable[Sequence[str]]


def parse(text: str) -> list[list[str]]:
    """Read "Size: M; Colour: Blue"."""
    return clean(_split(text))


def parse_filter(text: str) -> dict[str, list[str]]:
    """Read "Size: S; Size: M; Colour: Blue", in which a name may come again."""
    return gather(clean([pair]) for pair in _split(text))


def display(pairs: Pairs) -> str:
    return "; ".join(f"{name}: {value}" for name, value in pairs)


def clean(pairs: Pairs) -> list[list[str]]:
    tidy = [[" ".join(name.split()), " ".join(value.split())] for name, value in pairs]
    if not all(name and value for name, value in tidy):
        message = _("Give each option a name and a value, as in “Size: M; Colour: Blue”.")
    elif len({fold(name) for name, _value in tidy}) < len(tidy):
        message = _("Name each option only once.")
    elif len(tidy) > MAX_OPTIONS or any(len(text) > MAX_LENGTH for pair in tidy for text in pair):
        message = _("Use at most 10 options, with names and values of at most 255 characters.")
    else:
        return tidy
    raise Invalid("bad_options", message, field="options")


def key(name: str, value: str) -> str:
    """What a choice is filtered by, whatever its case, accents and spacing."""
    choice = repr([fold(name).split(), fold(value).split()])
    return f"={blake2b(choice.encode(), digest_size=8).hexdigest()}"


def identity(pairs: Pairs) -> frozenset[tuple[str, str]]:
    """Equal for two variants that a buyer could not tell apart."""
    return frozenset((name.casefold(), value.casefold()) for name, value in pairs)


def gather(variants: Iterable[Pairs]) -> dict[str, list[str]]:
    """Each option with its values, in the order and the spelling in which they first appear."""
    found: dict[str, tuple[str, dict[str, str]]] = {}
    for pairs in variants:
        for name, value in pairs:
            found.setdefault(fold(name), (name, {}))[1].setdefault(fold(value), value)
    return {name: list(values.values()) for name, values in found.values()}


def natural_order(value: str) -> tuple[int, float, str]:
    """A sort key that puts S before M before L, and 9 before 10."""
    folded = fold(value)
    if folded in _SIZES:
        return 0, _SIZES.index(folded), folded
    number = re.match(r"[0-9]+(\.[0-9]+)?", folded)
    return (1, float(number[0]), folded) if number else (2, 0, folded)


def _split(text: str) -> list[Sequence[str]]:
    return [part.partition(":")[::2] for part in text.split(";") if part.strip()]
