from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, call_command

from shop.core import database
from shop.operations import backup


class Command(BaseCommand):
    help = "Fill an empty database and the uploads from a backup, and audit the result."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            backup.restore(file)
        except OSError as error:
            raise CommandError(f"{file} was not restored: {error}") from None
        self.stdout.write(f"Restored {file}.")
        database.prepare(upgrade=True)
        call_command("audit")
