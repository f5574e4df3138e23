import sqlite3
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from shop.operations import backup


class Command(BaseCommand):
    help = "Write the database and the uploads to one zip file. Safe to run on a live shop."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            backup.write(file)
        except (OSError, sqlite3.OperationalError) as error:
            raise CommandError(f"{file} was not written: {error}") from None
        self.stdout.write(f"Wrote {file}. It holds customers' data: keep it as safe as the shop.")
