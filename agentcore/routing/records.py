"""The records in a result, and which of them the words point at."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from agentcore.routing import wording
from agentcore.routing.route import Shown
from agentcore.routing.sources import kind_of
from agentcore.routing.wording import Aliases, Said

Row = dict[str, Any]

_NOT_WORDS = re.compile(r"\S*/\S*|[\d.:+TZ-]*")
_NAMING = ("name", "title", "label", "subject", "display_name", "code")
_DESCRIBING = ("options", "brand", "sku")


@dataclass(frozen=True)
class Record:
    id: Any
    row: Row
    name: frozenset[str]
    terms: frozenset[str]
    """The stems of its name, its options, and those of its parts."""
    headings: frozenset[str]
    """What its options are called, such as "size"."""
    is_current: bool
    """The call that showed it was about it."""


def rows(data: Any) -> list[Row] | None:
    """Those of a list, or of a page of one. None for a single record."""
    if isinstance(data, dict) and "id" not in data:
        data = data.get("results", next((v for v in data.values() if isinstance(v, list)), None))
    return [row for row in data if isinstance(row, dict)] if isinstance(data, list) else None


def own(shown: Shown, key: str, aliases: Aliases) -> list[Record]:
    """What the result is, or is a list of. `key` is tried for each one's id, and then `id`."""
    found = rows(shown.data)
    if found is None:
        found = [shown.data] if isinstance(shown.data, dict) else []
    return [
        _record(row.get(key, row.get("id")), row, False, aliases)
        for row in found
        if key in row or "id" in row
    ]


def parts(shown: Shown, kind: str, aliases: Aliases) -> list[Record]:
    """Those of another kind that it holds, such as a product's variants, or refers to."""
    found = []
    for heading, value in shown.data.items() if isinstance(shown.data, dict) else ():
        for row in (rows(value) or ()) if isinstance(value, list) else ():
            keys = (key for key in row if kind_of(key) == kind and isinstance(row[key], int | str))
            key = "id" if kind_of(heading) == kind else next(keys, "")
            if key in row:
                named = row | {heading: row[key]}
                is_current = any(
                    str(given) == str(value) and kind_of(argument) == kind_of(field) != ""
                    for argument, given in shown.arguments.items()
                    for field, value in named.items()
                )
                found.append(_record(row[key], row, is_current, aliases))
    return found


def names(shown: Shown, aliases: Aliases) -> set[str]:
    """The stems that its first records are called by."""
    found = rows(shown.data) or ([shown.data] if isinstance(shown.data, dict) else [])
    return {stem for row in found[:20] for stem in _record(None, row, False, aliases).name}


def placed(records: Sequence[Record], said: Said) -> list[Record]:
    """Those that are meant by their place, as in "the second one"."""
    return [records[at] for at in said.ordinals() if -len(records) <= at < len(records)]


def named(records: Sequence[Record], words: set[str]) -> list[Record]:
    """Those that have most of these stems, if any has one."""
    most = max((len(record.terms & words) for record in records), default=0)
    return [record for record in records if most and len(record.terms & words) == most]


def text_of(row: object) -> str:
    """What a row says, without its links."""
    values = row.values() if isinstance(row, dict) else [row]
    return ". ".join(v for v in values if isinstance(v, str) and not _NOT_WORDS.fullmatch(v))


def stems_of(row: object, aliases: Aliases, *, only_name: bool = False) -> set[str]:
    if only_name and isinstance(row, dict):
        return set(_record(None, row, False, aliases).terms)
    return set(wording.stems(aliases.split(text_of(row))))


def _record(value: Any, row: Row, is_current: bool, aliases: Aliases) -> Record:
    def terms(texts: Iterator[str]) -> frozenset[str]:
        words = aliases.split(" / ".join(texts))
        return frozenset(wording.stems([word for word in words if wording.is_telling(word)]))

    inner = [row, *(part for v in row.values() if isinstance(v, list) for part in rows(v) or ())]
    options = [each["options"] for each in inner if isinstance(each.get("options"), dict)]
    return Record(
        value,
        row,
        terms(_texts([row], _NAMING)),
        terms(_texts(inner, (*_NAMING, *_DESCRIBING))),
        terms(heading for each in options for heading in each),
        is_current,
    )


def _texts(found: list[Row], keys: Sequence[str]) -> Iterator[str]:
    for value in (row.get(key) for row in found for key in keys):
        given = value.values() if isinstance(value, dict) else [value]
        yield from (text for text in given if isinstance(text, str))
