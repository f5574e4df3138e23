"""A variant's options: as people type them, and as they are compared."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from statistics import fmean

from django.utils.translation import gettext as _

from shop.core.errors import Invalid
from shop.sales.search import languages
from shop.sales.search.words import fold, split

MAX_OPTIONS = 10
MAX_LENGTH = 255

_SIZES = [
    *("xxs", "xs", "s", "small", "m", "medium", "l", "large"),
    *("xl", "xxl", "2xl", "xxxl", "3xl", "4xl"),
]
_LETTERS = {"extra": "x", "small": "s", "medium": "m", "large": "l"}

#: A value in quotes may hold commas and semicolons. A phone types curly ones.
_PAIR = re.compile(r"""([^;:]*)(?::\s*["“](.{1,300}?)["”]\s*|:?([^;]*))(?:;|$)""")
#: 10,5 and 0,75 and 1,000 are numbers. 38,39 and 8,10 are two each.
_NUMBER = re.compile(
    r"(?<![\d,])(?:\d{1,9},\d|0,\d\d|\d,[2-9]\d|\d{1,3}(?:,000)+|\d,\d{3})(?!,?\d)"
)

Pairs = Iterable[Sequence[str]]


def parse(text: str) -> list[list[str]]:
    """Read "Size: M; Colour: Blue"."""
    for _name, _quoted, value in _PAIR.findall(text):
        if is_list(value):
            message = _(
                "“%s” looks like several values. Add a variant for each, and put “;” between "
                "options. If it is one value, put it in quotes."
            )
            raise Invalid("several_values", message % value.strip()[:60], field="options")
    return clean(_split(text))


def as_typed(pairs: Pairs) -> str:
    """What `parse` reads as these options."""
    return display(
        (name, f'"{value}"' if is_list(value) or re.search(';|^["“]', value) else value)
        for name, value in pairs
    )


def is_list(value: str) -> bool:
    """Whether it reads like "S, M, L", and not like one value."""
    words = re.findall(r"[^/\s]+", fold(value))
    sizes = len(words) > 2 and set(words) <= set(_SIZES)
    return sizes or bool(re.search(r"[,|、，]", _NUMBER.sub("", value)))


def split_list(text: str) -> list[str]:
    """The values of "S, M, L". A number such as 10,5 is one value, as is what is in quotes."""
    found = re.findall(
        rf"""\s*["“]([^"”]+)["”]\s*(?![^,|、，])|((?:{_NUMBER.pattern}|[^,|、，])+)""", text
    )
    return [value for quoted, bare in found if (value := (quoted or bare).strip())]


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


def names(pairs: Pairs) -> frozenset[str]:
    return frozenset(name.casefold() for name, _value in pairs)


def spelt_alike(variants: Iterable[Pairs]) -> Iterator[list[list[str]]]:
    """Each variant's options, in the letter case and the order in which they first appear."""
    known: dict[str, tuple[str, dict[str, str]]] = {}
    for pairs in variants:
        own = {}
        for name, value in pairs:
            spelt, values = known.setdefault(name.casefold(), (name, {}))
            own[spelt] = values.setdefault(value.casefold(), value)
        yield [[name, own[name]] for name, _values in known.values() if name in own]


def gather(variants: Iterable[Pairs]) -> dict[str, list[str]]:
    """Each option with its values, in the order and the spelling in which they first appear."""
    found: dict[str, tuple[str, dict[str, str]]] = {}
    for pairs in variants:
        for name, value in pairs:
            found.setdefault(fold(name), (name, {}))[1].setdefault(fold(value), value)
    return {name: list(values.values()) for name, values in found.values()}


@lru_cache(maxsize=10_000)
def natural_order(value: str) -> tuple[int, float, str]:
    """A sort key that puts S before M before L, and 9 before 10."""
    folded = fold(value)
    if (place := letter_size(folded)) is not None:
        return 0, place, folded
    number = re.match(r"[0-9]+(\.[0-9]+)?", folded)
    return (1, float(number[0]), folded) if number else (2, 0, folded)


@lru_cache(maxsize=10_000)
def letter_size(value: str) -> float | None:
    """Where "M", "XLarge" or "Small/Medium" stands among the sizes. None for anything else."""
    parts = [_short(each) for each in value.split("/")]
    return fmean(map(_SIZES.index, parts)) if set(parts) <= set(_SIZES) else None


def names_size(name: str) -> bool:
    return bool(re.search(languages.current().size, fold(name)))


def size_key(size: str) -> str:
    """The same for "Medium" and "m", whatever the option is called."""
    return key("", _short(size))


def keys(pairs: Pairs) -> Iterator[str]:
    """All that a variant is filtered by. "US 9.5" is the size 9.5 too."""
    for name, value in pairs:
        yield from _keys(name, value, languages.code())


@lru_cache(maxsize=10_000)
def _keys(name: str, value: str, _language: str) -> tuple[str, ...]:
    sizes = {value, *re.findall(r"\d+(?:\.\d+)?", value)} if names_size(name) else set()
    return key(name, value), *map(size_key, sorted(sizes))


def _short(size: str) -> str:
    short = "".join(split(fold(size)))
    for word, letter in _LETTERS.items():
        short = short.replace(word, letter)
    return short


def _split(text: str) -> list[Sequence[str]]:
    pairs = ((name, quoted or value) for name, quoted, value in _PAIR.findall(text))
    return [pair for pair in pairs if "".join(pair).strip()]
