"""CSV files that a spreadsheet opens rightly, and in which text stays text."""

import csv
import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from io import StringIO
from typing import Any, TypeAlias

from babel.numbers import get_decimal_symbol
from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone, translation

#: A string is always text, whatever it looks like.
Cell: TypeAlias = str | int | Decimal | date | None
#: The header, and then the rows.
Table: TypeAlias = Iterator[Sequence[Cell]]

BATCH = 500
_CHUNK = 64 * 1024

# What a spreadsheet would run as a formula, or turn into a number or a date.
_FORMULA = r"\s*[-=+@－＝＋＠]|[\t\r]"
_LIVE = rf"'*(?:{_FORMULA}|[\d.,]+(?:[/:Ee -]\+?[\d.,]+)*$)"
_NEEDS_GUARD = re.compile(rf"(?!(?:0|[1-9][0-9]{{0,10}})$){_LIVE}")
_GUARD = re.compile(f"'(?={_LIVE})")


def guard(text: str) -> str:
    """With an apostrophe before it, unless it is harmless or a number that shows as it is."""
    return f"'{text}" if _NEEDS_GUARD.match(text) else text


def guard_formula(text: str) -> str:
    """For a file that a program reads, to which an apostrophe would be part of a postcode."""
    return f"'{text}" if re.match(_FORMULA, text) else text


def unguard(text: str) -> str:
    return text[1:] if _GUARD.match(text) else text


def moment(value: datetime) -> str:
    """In the shop's time zone, and without it: a spreadsheet reads no offset."""
    local = value.astimezone(timezone.get_default_timezone())
    return local.replace(tzinfo=None).isoformat(" ", "seconds")


def encode(
    table: Table, decimal: str | None = None, guarded: Callable[[str], str] = guard
) -> Iterator[bytes]:
    """The file, in chunks. By default its numbers are as the shop's language writes them.

    Where the decimal mark is a comma, spreadsheets expect semicolons between cells.
    """
    decimal = decimal or get_decimal_symbol(translation.to_locale(settings.LANGUAGE_CODE))
    mark, separator = (",", ";") if decimal == "," else (".", ",")
    buffer = StringIO()
    buffer.write("\ufeff")  # without it, Excel does not take the file for UTF-8
    # All in quotes, for a spreadsheet that is set to split at either separator.
    writer = csv.writer(buffer, delimiter=separator, quoting=csv.QUOTE_ALL)
    for row in table:
        writer.writerow([_spell(cell, mark, guarded) for cell in row])
        if buffer.tell() > _CHUNK:
            yield buffer.getvalue().encode()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue().encode()


def id_batches(rows: QuerySet[Any]) -> Iterable[list[int]]:
    """The rows' ids, oldest first. The filter runs once, and no cursor stays open."""
    ids = array("q", rows.order_by("pk").values_list("pk", flat=True).iterator(2000))
    return (ids[start : start + BATCH].tolist() for start in range(0, len(ids), BATCH))


def grouped(rows: Iterable[Any]) -> dict[int, list[Any]]:
    """The rest of each row, under the id in its first column."""
    found = defaultdict(list)
    for key, *values in rows:
        found[key].append(values)
    return found


def _spell(cell: Cell, mark: str, guarded: Callable[[str], str]) -> str | int | date | None:
    if isinstance(cell, str):
        return cell and guarded(cell)
    if isinstance(cell, Decimal):
        digits = f"{cell:f}"
        # 1.250 could be read as a thousand and more, and 1.2500 cannot.
        return (f"{digits}0" if digits[-4:-3] == "." else digits).replace(".", mark)
    return moment(cell) if isinstance(cell, datetime) else cell
