from pathlib import Path
from typing import Any

from shop.core.sheets.command import FileCommand
from shop.orders.changes import Actor
from shop.orders.dispatch import tracking


class Command(FileCommand):
    help = "Ship the orders in a label tool's CSV file, and email their tracking numbers."
    closing_line = ""

    def import_file(self, path: Path, dry_run: bool, options: dict[str, Any]) -> None:
        if dry_run:
            lines = [*tracking.plan(path).steps]
        else:
            outcome = tracking.import_tracking(path, Actor.staff(None))
            lines = [outcome.summary, *map(str, outcome.held), *outcome.notes]
        for line in lines:
            self.stdout.write(line)
