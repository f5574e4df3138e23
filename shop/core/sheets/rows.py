"""A table whose columns are known by their names."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.exceptions import ValidationError
from django.core.files import File
from django.utils.translation import gettext as _

from shop.core.errors import ShopError
from shop.core.sheets.files import CsvFile, Header, Line, squash
from shop.core.sheets.findings import BadFile, Finding, Findings

YES_OR_NO = {
    # A spreadsheet saves TRUE and FALSE in its own language.
    **dict.fromkeys(
        ["yes", "true", "1", "y", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"], True
    ),
    **dict.fromkeys(["no", "false", "0", "n", "falsch", "faux", "falso", "onwaar"], False),
}
_TOTAL = re.compile(r"(?:grand |sub)?totals?:?|sum:?|average:?", re.IGNORECASE)


class Sheet:
    def __init__(
        self, path: Path, columns: Mapping[str, str], *, required: Collection[str]
    ) -> None:
        """`columns` has each key's headers, with commas between them and the usual one first.

        Letter case, spaces and punctuation in a header do not count.
        """
        self._names = {key: names.split(",") for key, names in columns.items()}
        self._keys = {squash(name): key for key, names in self._names.items() for name in names}
        self._required = required
        self.faults = Findings()
        #: Where the shop will differ from what the file says.
        self.notes = Findings()
        self._file = CsvFile(path, self._recognise, self._lacks)
        self.columns = self._file.columns

    def __iter__(self) -> Iterator["Row"]:
        """After the last row, this raises `BadFile` if any had a fault. Write only after that."""
        number = 0
        try:
            for number, cells in self._file.cells(self._table(self._file.lines()), self.faults):
                yield Row(number, cells, self)
        except BadFile as error:
            raise BadFile(*self.faults, *error.faults) from error
        self.check()
        if not number:
            raise BadFile(Finding(_("There are no rows below the header.")))

    @property
    def unread_columns(self) -> list[str]:
        """Those with something in them and no key, once all the rows have been read."""
        return self._file.unread_columns

    def check(self) -> None:
        """For faults that are found once all the rows have been read."""
        if self.faults:
            raise BadFile(*self.faults)

    def _recognise(self, cells: list[str]) -> Header:
        found = Header([cell.strip() for cell in cells])
        for at, header in enumerate(found.headers):
            if key := self._keys.get(squash(header)):
                found.add(key, at)
        return found

    def _lacks(self, found: Header) -> str:
        missing = ", ".join(
            f'"{self._names[key][0]}"' for key in self._required if key not in found
        )
        return missing and _("No header row was found with these columns: %s.") % missing

    def _table(self, lines: Iterable[Line]) -> Iterator[Line]:
        """Without repeated headers, and the totals and notes below the last row."""
        below: list[Line] = []
        for line in lines:
            at, first = next(iter(line.cells.items()))
            is_alone = len(line.cells) == 1
            if not is_alone and self._is_header(at, first):
                continue
            is_note = is_alone and len(self._required) > 1 and " " in first
            if is_note or _TOTAL.fullmatch(first):
                below.append(line)
            else:
                yield from (*below, line)
                below = []
        for line in below:
            self.notes.add(_("It is left out, as a total or a note below the table."), line.number)

    def _is_header(self, at: int, text: str) -> bool:
        return self.columns.headers[at : at + 1] == [text]


@dataclass(slots=True)
class Row:
    #: As a spreadsheet numbers it.
    number: int
    cells: Mapping[str, str]
    sheet: Sheet
    faulty: bool = False

    def __getitem__(self, key: str) -> str:
        """Empty for a blank cell, and for a column that the file lacks."""
        return self.cells.get(key, "")

    def fault(self, key: str, message: str) -> None:
        self.faulty = True
        self.sheet.faults.add(message, self.number, self.sheet.columns.header(key))

    def note(self, key: str, message: str) -> None:
        self.sheet.notes.add(message, self.number, self.sheet.columns.header(key))

    @contextmanager
    def checking(self, key: str) -> Iterator[None]:
        """A refusal inside becomes that cell's fault, and the reading goes on."""
        try:
            yield
        except ValidationError as refusal:
            self.fault(key, " ".join(refusal.messages))
        except ShopError as refusal:
            self.fault(key, refusal.message)

    def flag(self, key: str) -> bool | None:
        """None for a blank cell."""
        answer = YES_OR_NO.get(re.sub(r"[.,]0+$", "", self[key].casefold()))
        if answer is None and self[key]:
            names = {"text": self[key][:40], "expected": "true / false"}
            self.fault(key, _('"%(text)s" is not known. Write %(expected)s.') % names)
        return answer


@contextmanager
def on_disk(upload: "File[bytes]") -> Iterator[Path]:
    """An uploaded file, where a `Sheet` can read it."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "upload.csv")
        with path.open("wb") as file:
            file.writelines(upload.chunks())
        yield path
