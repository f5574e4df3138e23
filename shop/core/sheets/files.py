"""A CSV file as spreadsheets save it: in any usual encoding, with any usual separator."""

import csv
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import dropwhile, islice
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import charset_normalizer
from django.utils.translation import gettext as _

from shop.core import spreadsheets
from shop.core.sheets.findings import BadFile, Finding, Findings

MAX_BYTES = 2**30
MAX_ROWS = 2_000_000
MAX_CELL = 1_000_000
MAX_ROW_LENGTH = 4_000_000
MAX_COLUMNS = 2_000
#: Empty cells included. A spreadsheet may save a row at the full width of its sheet.
MAX_ROW_CELLS = 16_384
#: The header must be among this many first rows.
HEADER_ROWS = 30

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
#: It ends a table that was copied from Markdown.
_FENCE = "```"
_ERRORS = {"#DIV/0!", "#ERROR!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}
_SAMPLE = 2**18
_NOT_LINE_ENDS = bytes(byte for byte in range(256) if byte not in b"\r\n")
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f\ufeff]")

csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))


class _RowTooLong(Exception):
    pass


@dataclass
class Header:
    """The columns of one file, by our own keys for them."""

    headers: list[str]
    index: dict[str, int] = field(default_factory=dict)
    #: Headers that say the same as an earlier one.
    repeats: list[tuple[str, str]] = field(default_factory=list)

    def __contains__(self, key: str) -> bool:
        return key in self.index

    def add(self, key: str, at: int) -> None:
        if key in self:
            self.repeats.append((self.header(key), self.headers[at]))
        self.index.setdefault(key, at)

    def header(self, key: str) -> str:
        """The column's name as the file spells it."""
        return self.headers[self.index[key]] if key in self.index else ""


class Line(NamedTuple):
    number: int
    #: The filled cells, by their place in the row.
    cells: dict[int, str]


H = TypeVar("H", bound=Header)


class CsvFile(Generic[H]):
    def __init__(
        self,
        path: Path,
        recognise: Callable[[list[str]], H],
        lacks: Callable[[H], str],
        encoding: str | None = None,
    ) -> None:
        """`recognise` reads a row as headers. `lacks` says why the best such row will not do."""
        if path.stat().st_size > MAX_BYTES:
            raise BadFile(Finding(_("The file is over 1 GiB. Split it.")))
        self._path = path
        self._last_line = ""
        #: Characters that the row being read may still have.
        self._room = 0
        #: The row in which the file breaks off, and how many cells it has.
        self._cut: tuple[int, int] | None = None
        self.encoding = encoding or _encoding(path)
        self.delimiter, self.header_row, self.columns = self._find_header(recognise, lacks)
        self._width = max(at for at, header in enumerate(self.columns.headers) if header) + 1
        #: Those with something in them, once `cells` has run out.
        self.unread_columns: list[str] = []

    def lines(self, *, exported: bool = True) -> Iterator[Line]:
        """The filled rows below the header. An `exported` file's have all their cells."""
        short_rows = 0
        for number, cells in islice(self._records(self.delimiter), self.header_row, None):
            if number - self.header_row > MAX_ROWS:
                raise BadFile(Finding(_("The file has over %d rows. Split it.") % MAX_ROWS))
            if not any(cells) or cells == [_FENCE]:
                continue
            if found := {index: text for index, cell in enumerate(cells) if (text := cell.strip())}:
                is_short = len(cells) < self._width
                short_rows += is_short
                # Only the last row is short, and it has no end: an export or a download broke off.
                if exported and short_rows == 1 and is_short and self._may_be_cut(number):
                    self._cut = number, len(cells)
                yield Line(number, found)

    def cells(
        self, lines: Iterable[Line], faults: Findings
    ) -> Iterator[tuple[int, dict[str, str]]]:
        """Each sound line's number, and its filled cells by column key."""
        headers, width = self.columns.headers, self._width
        keys = {index: key for key, index in self.columns.index.items()}
        filled: set[int] = set()
        for number, found in lines:
            if max(found) >= width:
                message = _('There are more cells than headers. Quote each cell that holds a "%s".')
                faults.add(message % self.delimiter, number, headers[width - 1])
            elif self._cut and self._cut[0] == number:
                message = _("The file ends in the middle of this row. Export it again.")
                faults.add(message, number, headers[self._cut[1] - 1])
            elif failed := [at for at, text in found.items() if text in _ERRORS and at in keys]:
                message = _("A formula has failed here. Correct it, or empty the cell.")
                for at in failed:
                    faults.add(message, number, headers[at])
            else:
                filled.update(found)
                yield number, {keys[at]: clean(text) for at, text in found.items() if at in keys}
        self.unread_columns = [headers[at] or f"#{at + 1}" for at in sorted(filled - keys.keys())]

    def _may_be_cut(self, number: int) -> bool:
        return not self._last_line.endswith(("\r", "\n")) and number > self.header_row + 1

    def _find_header(
        self, recognise: Callable[[list[str]], H], lacks: Callable[[H], str]
    ) -> tuple[str, int, H]:
        best, refusal = (",", 0, recognise([])), None
        for delimiter in ",;\t|":
            try:
                for number, cells in islice(self._records(delimiter, strict=False), HEADER_ROWS):
                    columns = recognise(cells[:MAX_COLUMNS])
                    if len(columns.index) > len(best[2].index):
                        best = delimiter, number, columns
            except BadFile as error:
                refusal = error
        _delimiter, number, columns = best
        if message := lacks(columns):
            raise refusal or BadFile(Finding(message))
        message = _('It says the same as the column "%s". Remove one of them.')
        if faults := [
            Finding(message % first, again, [number]) for first, again in columns.repeats
        ]:
            raise BadFile(*faults)
        return best

    def _records(self, delimiter: str, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
        number, self._room = 0, MAX_ROW_LENGTH
        reader = csv.reader(
            self._lines(), delimiter=delimiter, skipinitialspace=True, strict=strict
        )
        try:
            for number, cells in enumerate(reader, 1):
                if len(cells) > MAX_ROW_CELLS:
                    message = _("It has over %d columns. Remove the others.") % MAX_COLUMNS
                    raise BadFile(Finding(message, rows=[number]))
                self._room = MAX_ROW_LENGTH
                yield number, cells
        except _RowTooLong:
            message = _("It has over %d characters. Shorten it.") % MAX_ROW_LENGTH
            raise BadFile(Finding(message, rows=[number + 1])) from None
        except csv.Error as error:
            message = _(
                "A quotation mark is not closed or not doubled, or a cell has over "
                "%(limit)d characters (%(error)s)."
            ) % {"limit": MAX_CELL, "error": error}
            raise BadFile(Finding(message, rows=[number + 1])) from error
        except UnicodeError as error:
            message = _("The file is not %s text throughout. Save it as CSV UTF-8.")
            raise BadFile(Finding(message % self.encoding)) from error

    def _lines(self) -> Iterator[str]:
        with self._path.open(encoding=self.encoding, newline="") as file:
            while line := file.readline(self._room + 1):
                self._room -= len(line)
                if self._room < 0:
                    raise _RowTooLong
                self._last_line = line
                yield line.removeprefix("\ufeff")


def _encoding(path: Path) -> str:
    with path.open("rb") as file:
        # ASCII tells nothing, and a sample keeps memory flat.
        blocks = dropwhile(bytes.isascii, iter(partial(file.read, _SAMPLE), b""))
        sample = b"".join(islice(blocks, 2))
        if file.read(1):
            sample = sample.rstrip(_NOT_LINE_ENDS)  # or it might end inside a character
    sample += b" " * (len(sample) % 2)  # UTF-16 comes in pairs of bytes
    matches = charset_normalizer.from_bytes(sample, cp_isolation=_ENCODINGS, threshold=100)
    if not matches or sample.startswith(_WORKBOOKS):
        raise BadFile(Finding(_("This is not a CSV file that can be read. Save it as CSV UTF-8.")))
    # Not the library's best guess, which takes UTF-8 with many symbols for cp1252.
    return min((match.encoding for match in matches), key=_ENCODINGS.index)


def clean(text: str) -> str:
    if text[0] == "'":
        text = spreadsheets.unguard(text)
    if not text.isprintable():
        text = _CONTROLS.sub("", text).replace("\r\n", "\n").replace("\r", "\n").strip()
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def squash(text: str) -> str:
    """Text as headers and keywords are compared: "Body (HTML)" is "bodyhtml"."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())
