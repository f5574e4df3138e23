"""A file of products: its header, and the rows that are no totals or notes."""

from collections.abc import Iterator
from pathlib import Path

from django.utils.translation import gettext as _

from shop.core.sheets.files import CsvFile
from shop.sales.importing import footers
from shop.sales.importing.columns import Columns, Format, recognise
from shop.sales.importing.report import Report


class Sheet(CsvFile[Columns]):
    def __init__(self, path: Path, encoding: str | None = None) -> None:
        super().__init__(path, recognise, _lacks, encoding)

    def rows(self, report: Report) -> Iterator[tuple[int, dict[str, str]]]:
        """Each product row's number, and its filled cells by column key."""
        lines = self.lines(exported=self.columns.format != Format.PLAIN)
        products = footers.Sieve(self.columns, report.skipped).products(lines)
        yield from self.cells(products, report.faults)
        report.unread_columns = self.unread_columns


def _lacks(columns: Columns) -> str:
    if len(columns.index) >= 2 and {"handle", "name", "sku", "id"} & columns.index.keys():
        return ""
    return _(
        "No header row was found. Use a CSV export from Shopify or WooCommerce, with its "
        'headers in English, or a CSV file with the columns "name" and "price".'
    )
