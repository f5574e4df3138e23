from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from shop.core.sheets.command import FileCommand
from shop.pricing.tax.importing import import_rates


class Command(FileCommand):
    help = "Import tax rates from a CSV file in WooCommerce's format."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--replace",
            action="store_true",
            help="Delete the other rates of the countries and regions in the file.",
        )

    def import_file(self, path: Path, dry_run: bool, options: dict[str, Any]) -> None:
        outcome = import_rates(path, replace=options["replace"], dry_run=dry_run)
        self.stdout.write("\n".join([str(outcome), *outcome.notes]))
