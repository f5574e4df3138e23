from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandError

from shop.core.errors import Invalid
from shop.core.exports import ExportCommand
from shop.orders.dispatch import batches, labels


class Command(ExportCommand):
    help = "Export the orders that are ready to ship, as a CSV file for a label tool."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", nargs="?", help="Default: standard output.")
        add("--order", type=int, action="append", metavar="NUMBER", help="Default: all of them.")
        add("--spreadsheet", action="store_true", help="Keep the first zeros of postcodes there.")

    def chunks(self, **options: Any) -> Iterator[bytes]:
        try:
            batch = labels.export(options["order"] or batches.waiting())
        except Invalid as error:
            raise CommandError(error.message) from error
        for held in batch.held:
            self.stderr.write(str(held))
        return labels.encode(batch, for_spreadsheet=options["spreadsheet"])
