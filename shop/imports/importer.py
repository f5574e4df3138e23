"""What each kind of file has in common: it is checked whole, and then written in batches."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, Literal, TypeAlias

from shop.core.sheets import Finding, Findings, Row, Sheet

#: One thing from the file, in values that JSON can hold.
Record: TypeAlias = dict[str, Any]
Outcome: TypeAlias = Literal["new", "changed", "unchanged", "skipped"]

#: Records in one transaction, which is as long as a buyer may have to wait on SQLite.
BATCH = 250

registry: dict[str, type["Importer"]] = {}


@dataclass
class Report:
    counts: Counter[Outcome] = field(default_factory=Counter)
    skipped: list[Finding] = field(default_factory=list)
    notes: list[Finding] = field(default_factory=list)
    unread_columns: list[str] = field(default_factory=list)


class Importer(ABC):
    #: Stored with an upload, and part of its page's address.
    name: ClassVar[str]
    #: What the file holds, such as "Customers", and a sentence on where to get it.
    title: ClassVar[Any]
    intro: ClassVar[Any]
    #: The name of the admin's page that lists what was imported.
    shown_at: ClassVar[str]
    #: As `Sheet` takes them.
    columns: ClassVar[Mapping[str, str]]
    required: ClassVar[Collection[str]]

    def __init__(self) -> None:
        self.skipped = Findings()
        self.notes = Findings()

    @abstractmethod
    def read(self, sheet: Sheet) -> Iterator[Record]:
        """The file's records, each once. A `Row.fault` stops the import, and `skip` does not."""

    @abstractmethod
    def apply(self, records: list[Record], *, write: bool) -> Counter[Outcome]:
        """Compare a batch with the shop. With `write`, in a transaction, also save it."""

    def skip(self, row: Row, key: str, reason: str) -> None:
        self.skipped.add(reason, row.number, row.sheet.columns.header(key))

    def check(self, path: Path, keep: Callable[[list[Record]], object]) -> Report:
        """Change nothing, and hand each batch to `keep`. They are void if this raises `BadFile`."""
        sheet = Sheet(path, self.columns, required=self.required)
        sheet.notes = self.notes
        records, counts = self.read(sheet), Counter[Outcome]()
        while batch := list(islice(records, BATCH)):
            keep(batch)
            counts += self.apply(batch, write=False)
        sheet.check()
        counts["skipped"] = self.skipped.count
        return Report(counts, list(self.skipped), list(self.notes), sheet.unread_columns)


def register(importer: type[Importer]) -> None:
    registry[importer.name] = importer
