"""A temporary database, in which a file of any size is sorted and counted with flat memory."""

import marshal
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

_SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE rows (number INTEGER PRIMARY KEY, cells BLOB, parent TEXT);
    CREATE INDEX rows_by_parent ON rows (parent, number);
    CREATE TABLE names (name TEXT, number INTEGER, PRIMARY KEY (name, number)) WITHOUT ROWID;
    CREATE TABLE tallies (key TEXT PRIMARY KEY, times INTEGER) WITHOUT ROWID;
"""
# A name may be used twice, so a row goes to the nearest row above that has it.
_GROUPED = """
    SELECT coalesce(
        (SELECT max(number) FROM names WHERE name = r.parent AND number < r.number),
        (SELECT min(number) FROM names WHERE name = r.parent),
        (SELECT min(number) FROM rows WHERE parent = r.parent),
        number
    ) AS head, number, cells
    FROM rows AS r ORDER BY head, number
"""


class Record(NamedTuple):
    number: int
    cells: dict[str, str]
    #: The name of the row or group that this row belongs to.
    parent: str | None
    #: The names by which other rows may belong to this one.
    names: Sequence[str] = ()


class Scratch:
    def __init__(self) -> None:
        self._db = sqlite3.connect("")  # on disk, and gone when closed
        self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    def add(self, record: Record) -> None:
        row = (record.number, marshal.dumps(record.cells), record.parent)
        self._db.execute("INSERT INTO rows VALUES (?, ?, ?)", row)
        for name in record.names:
            self._db.execute("INSERT OR IGNORE INTO names VALUES (?, ?)", (name, record.number))

    def groups(self) -> Iterator[Iterable[tuple[int, dict[str, str]]]]:
        """The rows of each product, in the order of the file."""
        for _head, rows in groupby(self._db.execute(_GROUPED), itemgetter(0)):
            yield ((number, marshal.loads(cells)) for _head, number, cells in rows)

    def tally(self, key: str) -> int:
        """Count one more of something, and return how many that makes."""
        times = self.times(key) + 1
        self._db.execute("REPLACE INTO tallies VALUES (?, ?)", (key, times))
        return times

    def times(self, key: str) -> int:
        found = self._db.execute("SELECT times FROM tallies WHERE key = ?", (key,)).fetchone()
        return int(found[0]) if found else 0
