import json
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from shop.core import database
from shop.core.sheets import BadFile
from shop.imports.importer import Importer, Report
from shop.sales.importing import writing


def import_file(importer: type[Importer], path: Path, *, dry_run: bool = False) -> Report:
    """Raises `BadFile` before anything is written."""
    with TemporaryFile("w+") as batches:
        report = importer().check(path, lambda batch: print(json.dumps(batch), file=batches))
        if dry_run:
            return report
        batches.seek(0)
        report.counts = Counter(skipped=report.counts["skipped"])  # type: ignore[assignment]
        with writing.in_bulk():
            for batch in map(json.loads, batches):
                with writing.turn():
                    report.counts += importer().apply(batch, write=True)
    return report


class ImportCommand(BaseCommand):
    importer: type[Importer]
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file")
        add("--dry-run", action="store_true", help="Check and report, and change nothing.")

    def handle(self, *args: Any, file: str, dry_run: bool, **options: Any) -> None:
        database.prepare()
        try:
            report = import_file(self.importer, Path(file), dry_run=dry_run)
        except BadFile as error:
            raise CommandError(f"Nothing was imported from {file}.\n{error}") from error
        except OSError as error:
            raise CommandError(f"{file}: {error.strerror}.") from error
        counts, say = report.counts, self.stdout.write
        say(
            f"{self.importer.name.capitalize()}: {counts['new']} new, {counts['changed']} changed, "
            f"{counts['unchanged']} unchanged, {counts['skipped']} skipped."
        )
        for heading, findings in (("Skipped", report.skipped), ("Worth knowing", report.notes)):
            if findings:
                say("\n  ".join([f"{heading}:", *map(str, findings)]))
        if report.unread_columns:
            say(f"Columns that are not imported: {', '.join(report.unread_columns)}.")
        say("Dry run: nothing was changed." if dry_run else "Imported.")
