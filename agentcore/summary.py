"""The model's copy of a result: compact, bounded, and valid JSON that says what was cut."""

import contextlib
from collections.abc import Set
from dataclasses import dataclass
from itertools import islice
from typing import Any

from agentcore.jsontext import dumps, size
from agentcore.paging import Page, rows_of
from agentcore.tool import Result

RESULT_BYTES = 6_000
MAX_DEPTH = 24
_BLANK = (None, "")
_MORE = "more items cut)"

# (list items, object fields, characters of text, depth). Long texts go before rows do, because
# the rows hold the ids that the next call needs.
_CUTS = (
    (200, 200, 2000, 12),
    (100, 100, 500, 10),
    (50, 100, 200, 8),
    (30, 60, 100, 6),
    (20, 60, 80, 5),
    (20, 40, 80, 4),
    (10, 40, 80, 4),
    (10, 40, 80, 3),
    (5, 30, 80, 3),
    (3, 20, 60, 3),
    (2, 20, 60, 2),
    (1, 10, 40, 1),
)


def summarise(result: Result, *, omit: Set[str] = frozenset(), limit: int = RESULT_BYTES) -> str:
    """The text that a model gets for `result`: at most `limit` bytes, without blanks or `omit`."""
    data = result.data
    if not result.ok:
        data, omit = {"error": data or "The call failed.", "status": result.status}, frozenset()
    elif data is None:
        return '{"ok":true}'
    gentle = ((limit, limit, limit, MAX_DEPTH), (limit, limit, limit * 3 // 4, MAX_DEPTH))
    for items, fields, characters, depth in (*gentle, *_CUTS):
        with contextlib.suppress(OverflowError):
            copy = _Cutter(omit, items, fields, characters, values_left=limit).copy(data, depth)
            if result.page:
                copy = _leading_on(copy, result.page)
            if size(copy) <= limit:
                return dumps(copy)
    return dumps({"ok": result.ok, "cut": "too large to show"})


def _leading_on(copy: Any, page: Page) -> Any:
    """With `next` as the arguments for the first row that the copy lacks.

    The API's own link would lead past the rows that were cut.
    """
    if (rows := rows_of(copy)) is None:
        return copy
    rows = [row for row in rows if not (isinstance(row, str) and row.endswith(_MORE))]
    following = page.after(len(rows))
    if isinstance(copy, list) and not following:
        return copy
    rest = copy if isinstance(copy, dict) else {}
    kept = {name: value for name, value in rest.items() if name not in ("next", "previous")}
    return kept | {"results": rows} | ({"next": following} if following else {})


def first_rows(data: Any, count: int) -> Any:
    """A list, or a page that holds one, with its later rows cut."""
    if isinstance(data, dict):
        return {k: first_rows(v, count) if isinstance(v, list) else v for k, v in data.items()}
    if isinstance(data, list) and len(data) > count:
        return [*data[:count], f"({len(data) - count} {_MORE}"]
    return data


@dataclass(slots=True)
class _Cutter:
    omit: Set[str]
    items: int
    fields: int
    characters: int
    values_left: int

    def copy(self, value: Any, depth: int) -> Any:
        # Each value takes at least a byte, so a huge result is given up on early.
        self.values_left -= 1
        if self.values_left < 0:
            raise OverflowError
        if isinstance(value, str) and len(value) > self.characters:
            return f"{value[: self.characters]}… ({len(value) - self.characters} characters cut)"
        if isinstance(value, list) and value:
            if not depth:
                return f"({len(value)} items cut)"
            rows = [self.copy(row, depth - 1) for row in value[: self.items]]
            rest = len(value) - len(rows)
            return [*rows, f"({rest} {_MORE}"] if rest else rows
        if isinstance(value, dict) and value:
            if not depth:
                return f"({len(value)} fields cut)"
            wanted = ((k, v) for k, v in value.items() if v not in _BLANK and k not in self.omit)
            kept = {k: self.copy(v, depth - 1) for k, v in islice(wanted, self.fields)}
            rest = sum(1 for _ in wanted)
            return {**kept, "…": f"({rest} more fields cut)"} if rest else kept
        return value
