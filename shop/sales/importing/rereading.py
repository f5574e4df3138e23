"""What a value of the shop becomes when it is exported and read again.

Reading tidies: it joins spaces, lays out paragraphs and drops fractions of a second. A file that
says no more than that tidied value has not changed it.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from shop.core import spreadsheets
from shop.core.sheets import clean
from shop.sales import descriptions
from shop.sales.importing import dates, values
from shop.sales.importing.listings import CategoryPath
from shop.sales.importing.rows import LIST_COMMA, distinct


def is_same(field: str, kept: Any, read: Any) -> bool:
    if kept == read:
        return True
    with suppress(ValueError):
        return bool(kept and field in _READERS and _READERS[field](kept) == read)
    return False


def line(text: str) -> str:
    return " ".join(_cell(text).split())


def pairs(options: Iterable[Iterable[str]]) -> list[list[str]]:
    return [list(map(line, pair)) for pair in options]


def categories(paths: Iterable[CategoryPath]) -> set[CategoryPath]:
    """Paths as they are compared. A name may hold the ">" that separates names."""
    split = (">".join(path).split(">") for path in paths)
    read = {tuple(filter(None, (line(name).casefold() for name in path))) for path in split}
    return {path for path in read if path and not values.is_placeholder(path)}


def _cell(text: str) -> str:
    return clean(cell) if (cell := spreadsheets.guard(text).strip()) else ""


def _tags(text: str) -> str:
    parts = LIST_COMMA.split(_cell(text))
    return ", ".join(distinct(" ".join(part.replace("\\,", ",").split()) for part in parts))


def _moment(value: Any, end: bool = False) -> Any:
    return dates.read(spreadsheets.moment(value), None, end=end)


_READERS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(["name", "brand", "sku", "mpn"], line),
    **dict.fromkeys(["seo_title", "seo_description", "google_category"], line),
    "description": lambda text: descriptions.from_typed(_cell(text)),
    "options": pairs,
    "sale_ends": partial(_moment, end=True),
    "sale_starts": _moment,
    "tags": _tags,
}
