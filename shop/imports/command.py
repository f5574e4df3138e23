import json
from collections import Counter
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from shop.core.sheets.command import FileCommand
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


class ImportCommand(FileCommand):
    importer: type[Importer]

    def import_file(self, path: Path, dry_run: bool, options: dict[str, Any]) -> None:
        report = import_file(self.importer, path, dry_run=dry_run)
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
