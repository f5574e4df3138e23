from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from shop.core import database
from shop.core.sheets import BadFile
from shop.pricing.tax.importing import import_rates


class Command(BaseCommand):
    help = "Import tax rates from a CSV file in WooCommerce's format."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file")
        add(
            "--replace",
            action="store_true",
            help="Delete the other rates of the countries and regions in the file.",
        )
        add("--dry-run", action="store_true", help="Check and report, and change nothing.")

    def handle(self, *args: Any, file: str, replace: bool, dry_run: bool, **options: Any) -> None:
        database.prepare()
        try:
            outcome = import_rates(Path(file), replace=replace, dry_run=dry_run)
        except BadFile as error:
            raise CommandError(f"Nothing was imported from {file}.\n{error}") from error
        except OSError as error:
            raise CommandError(f"{file}: {error.strerror}.") from error
        end = "Dry run: nothing was changed." if dry_run else "Imported."
        self.stdout.write("\n".join([str(outcome), *outcome.notes, end]))
