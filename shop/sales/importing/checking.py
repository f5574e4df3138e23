"""Reading a whole file and checking it against the shop, which it does not change."""

import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO

from django.utils.translation import gettext as _

from shop.core.sheets import BadFile, Finding
from shop.sales.importing import dates, flat, woocommerce, writing
from shop.sales.importing.categories import Categories
from shop.sales.importing.changes import compare
from shop.sales.importing.columns import Format
from shop.sales.importing.listings import MAX_PICTURES, MAX_VARIANTS, Listing
from shop.sales.importing.matching import Matcher
from shop.sales.importing.notation import Notation
from shop.sales.importing.report import Report
from shop.sales.importing.reviewing import review, too_large
from shop.sales.importing.rows import Row
from shop.sales.importing.scratch import Scratch
from shop.sales.importing.sheet import Sheet
from shop.sales.models import TaxClass

#: Products, variants and pictures in one transaction. A product is never split.
BATCH_ROWS = 2000
#: A description counts as a row for each so many characters.
ROW_CHARACTERS = 10_000

#: Hears now and then how many rows are done, and of how many: 0 while that is not known.
Pulse = Callable[[int, int], object]


@dataclass(frozen=True)
class Settings:
    update_stock: bool = False
    #: These three are for a file that leaves them in doubt.
    encoding: str | None = None
    decimal: str | None = None
    date_order: dates.Order | None = None
    #: Whether a product loses what its rows leave out: blank cells, variants and picture links.
    replace: bool = False


@dataclass
class Plan:
    """A file that has no faults: what it will do, and the way to do it."""

    report: Report
    settings: Settings
    _spool: IO[bytes]

    @property
    def size(self) -> int:
        """How many products there are to write."""
        return self.report.products.new + self.report.products.changed

    def write(self, progress: Callable[[int], object] = lambda done: None) -> None:
        writing.write(self.batches(), update_stock=self.settings.update_stock, progress=progress)

    def batches(self) -> Iterator[list[Listing]]:
        end = self._spool.seek(0, 2)
        self._spool.seek(0)
        while self._spool.tell() < end:
            yield pickle.load(self._spool)


@contextmanager
def check(
    path: Path, settings: Settings | None = None, pulse: Pulse = lambda done, size: None
) -> Iterator[Plan]:
    """Plan the import of a file, or raise `BadFile` with all its faults."""
    settings = settings or Settings()
    sheet = Sheet(path, settings.encoding)
    report = Report(sheet.columns.format)
    if sheet.encoding == "cp1252" and not settings.encoding:
        report.notes.add(_("The file is not UTF-8, and is read as Western European (cp1252)."))
    categories = Categories()
    with tempfile.TemporaryFile() as spool:
        for batch in _read(sheet, settings, report, pulse):
            changes = compare(batch, categories, update_stock=settings.update_stock)
            if due := [each.listing for each in changes if review(each, sheet.columns, report)]:
                pickle.dump(due, spool)
        if report.faults:
            raise BadFile(*report.faults)
        yield Plan(report, settings, spool)


def _read(
    sheet: Sheet, settings: Settings, report: Report, pulse: Pulse
) -> Iterator[list[Listing]]:
    """The file's listings, each with its handle, in batches."""
    columns = sheet.columns
    reader = woocommerce if columns.format == Format.WOOCOMMERCE else flat
    exported = columns.format != Format.PLAIN and sheet.delimiter == ","
    notation = Notation(settings.decimal, settings.date_order, exported=exported)
    tax_classes = TaxClass.names()

    def listings() -> Iterator[Listing]:
        for group in scratch.groups():
            found = islice(group, MAX_VARIANTS + MAX_PICTURES + 1)
            rows = [
                Row(number, cells, columns, notation, report, tax_classes, settings.replace)
                for number, cells in found
            ]
            pulse(rows[0].number, record.number if record else 0)
            if len(rows) > MAX_VARIANTS + MAX_PICTURES:
                rows[0].fault("handle", too_large())
            else:
                yield from reader.read(rows)

    with closing(Scratch()) as scratch:
        matcher = Matcher(scratch, columns, report)
        record = None
        try:
            for record in reader.link(sheet.rows(report), columns):
                notation.learn(record.cells)
                matcher.learn(record)
                scratch.add(record)
                pulse(record.number, 0)
        except BadFile as error:
            raise BadFile(*report.faults, *error.faults) from error
        if record is None and not report.faults:
            raise BadFile(Finding(_("There are no products below the header.")))
        for batch in _batched(listings()):
            yield list(matcher.give_handles(batch))


def _batched(listings: Iterable[Listing]) -> Iterator[list[Listing]]:
    batch: list[Listing] = []
    rows = 0
    for listing in listings:
        batch.append(listing)
        rows += 1 + len(listing.items) + len(listing.pictures or [])
        rows += len(listing.fields.get("description", listing.summary)) // ROW_CHARACTERS
        if rows >= BATCH_ROWS:
            yield batch
            batch, rows = [], 0
    if batch:
        yield batch
