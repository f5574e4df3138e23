from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from shop.core import database
from shop.core.errors import Invalid
from shop.orders.changes import Actor
from shop.orders.dispatch import tracking


class Command(BaseCommand):
    help = "Ship the orders in a label tool's CSV file, and email their tracking numbers."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file")
        add("--dry-run", action="store_true", help="Check and report, and change nothing.")

    def handle(self, *args: Any, file: str, dry_run: bool, **options: Any) -> None:
        database.prepare()
        try:
            if dry_run:
                lines = [*tracking.plan(Path(file)).steps, "Dry run: nothing was changed."]
            else:
                outcome = tracking.import_tracking(Path(file), Actor.staff(None))
                lines = [outcome.summary, *map(str, outcome.held), *outcome.notes]
        except Invalid as error:
            raise CommandError(f"Nothing was imported from {file}.\n{error}") from error
        except OSError as error:
            raise CommandError(f"{file}: {error.strerror}.") from error
        self.stdout.write("\n".join(lines))
