"""A CSV file as spreadsheets save it: in any usual encoding, with any usual separator."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from functools import partial
from itertools import dropwhile, islice
from pathlib import Path

import charset_normalizer
from django.utils.translation import gettext as _

from shop.core import spreadsheets
from shop.sales.importing import footers
from shop.sales.importing.columns import Columns, Format, recognise
from shop.sales.importing.report import BadFile, Finding, Report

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


class Sheet:
    def __init__(self, path: Path, encoding: str | None = None) -> None:
        if path.stat().st_size > MAX_BYTES:
            raise BadFile(Finding(_("The file is over 1 GiB. Split it.")))
        self._path = path
        self._last_line = ""
        #: Characters that the row being read may still have.
        self._room = 0
        #: The row in which the file breaks off, and how many cells it has.
        self._cut: tuple[int, int] | None = None
        self.encoding = encoding or _encoding(path)
        self.delimiter, self.header_row, self.columns = self._find_header()

    def rows(self, report: Report) -> Iterator[tuple[int, dict[str, str]]]:
        """Each product row's number, and its filled cells by column key."""
        headers = self.columns.headers
        keys = {index: key for key, index in self.columns.index.items()}
        width = max(index for index, header in enumerate(headers) if header) + 1
        filled: set[int] = set()
        sieve = footers.Sieve(self.columns, report.skipped)
        for number, found in sieve.products(self._filled_lines(width)):
            if max(found) >= width:
                message = _('There are more cells than headers. Quote each cell that holds a "%s".')
                report.faults.add(message % self.delimiter, number, headers[width - 1])
            elif self._cut and self._cut[0] == number:
                message = _("The file ends in the middle of this row. Export it again.")
                report.faults.add(message, number, headers[self._cut[1] - 1])
            elif failed := [at for at, text in found.items() if text in _ERRORS and at in keys]:
                message = _("A formula has failed here. Correct it, or empty the cell.")
                for at in failed:
                    report.faults.add(message, number, headers[at])
            else:
                filled.update(found)
                yield number, {keys[at]: clean(text) for at, text in found.items() if at in keys}
        unread = sorted(filled - keys.keys())
        report.unread_columns = [headers[index] or f"#{index + 1}" for index in unread]

    def _filled_lines(self, width: int) -> Iterator[footers.Line]:
        short_rows = 0
        for number, cells in islice(self._records(self.delimiter), self.header_row, None):
            if number - self.header_row > MAX_ROWS:
                raise BadFile(Finding(_("The file has over %d rows. Split it.") % MAX_ROWS))
            if not any(cells) or cells == [_FENCE]:
                continue
            if found := {index: text for index, cell in enumerate(cells) if (text := cell.strip())}:
                short_rows += len(cells) < width
                # Only the last row is short, and it has no end: an export or a download broke off.
                if short_rows == 1 and len(cells) < width and self._may_be_cut(number):
                    self._cut = number, len(cells)
                yield footers.Line(number, found)

    def _may_be_cut(self, number: int) -> bool:
        ended = self._last_line.endswith(("\r", "\n"))
        return not ended and number > self.header_row + 1 and self.columns.format != Format.PLAIN

    def _find_header(self) -> tuple[str, int, Columns]:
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
        if len(columns.index) < 2 or not {"handle", "name", "sku", "id"} & columns.index.keys():
            message = _(
                "No header row was found. Use a CSV export from Shopify or WooCommerce, with its "
                'headers in English, or a CSV file with the columns "name" and "price".'
            )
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
