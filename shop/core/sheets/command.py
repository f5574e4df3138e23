from abc import ABC, abstractmethod
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from shop.core import database
from shop.core.sheets.findings import BadFile


class FileCommand(BaseCommand, ABC):
    """A command that imports a file, or with `--dry-run` only says what it would do."""

    requires_system_checks = []
    closing_line = "Imported."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file")
        add("--dry-run", action="store_true", help="Check and report, and change nothing.")

    def handle(self, *args: Any, file: str, dry_run: bool, **options: Any) -> None:
        database.prepare()
        try:
            self.import_file(Path(file), dry_run, options)
        except BadFile as error:
            raise CommandError(f"Nothing was imported from {file}.\n{error}") from error
        except OSError as error:
            raise CommandError(f"{error.filename or file}: {error.strerror}.") from error
        if last := "Dry run: nothing was changed." if dry_run else self.closing_line:
            self.stdout.write(last)

    @abstractmethod
    def import_file(self, path: Path, dry_run: bool, options: dict[str, Any]) -> None:
        """Import it and print the report. Raises `BadFile` only before anything is written."""
