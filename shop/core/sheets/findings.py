"""What there is to say about a file, by row and column."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from shop.core.errors import Invalid

#: Findings of one sort that a report spells out, and rows that it names for each.
MAX_FINDINGS = 100
MAX_ROWS_NAMED = 20


@dataclass
class Finding:
    """One message, with the rows that it is about, numbered as a spreadsheet numbers them."""

    message: str
    column: str = ""
    rows: list[int] = field(default_factory=list)
    count: int = 0

    @property
    def place(self) -> str:
        if not self.rows:
            return ""
        rows = ", ".join(map(str, sorted(set(self.rows))))
        place = (_("Rows %s") if "," in rows else _("Row %s")) % rows
        if self.count > len(self.rows):
            place += " " + _("and %d more") % (self.count - len(self.rows))
        return place

    def __str__(self) -> str:
        column = ", " + _('column "%s"') % self.column if self.column else ""
        return f"{self.place}{column}: {self.message}" if self.rows else self.message


class Findings:
    """Findings of one sort. All are counted, and a bounded number are kept."""

    def __init__(self) -> None:
        self.count = 0
        self._unlisted = 0
        self._found: dict[tuple[str, str], Finding] = {}

    def add(self, message: str, row: int | None = None, column: str = "") -> None:
        self.count += 1
        if (message, column) not in self._found and len(self._found) >= MAX_FINDINGS:
            self._unlisted += 1
            return
        finding = self._found.setdefault((message, column), Finding(message, column))
        finding.count += 1
        if row is not None and len(finding.rows) < MAX_ROWS_NAMED:
            finding.rows.append(row)

    def __bool__(self) -> bool:
        return self.count > 0

    def __iter__(self) -> Iterator[Finding]:
        yield from sorted(self._found.values(), key=lambda each: min(each.rows, default=0))
        if self._unlisted:
            yield Finding(_("And %d more.") % self._unlisted)


class BadFile(Invalid):
    """The file has faults, so none of it was imported."""

    def __init__(self, *faults: Finding) -> None:
        super().__init__("bad_file", "\n".join(map(str, faults)))
        self.faults = faults
