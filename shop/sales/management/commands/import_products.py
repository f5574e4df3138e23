import gc
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from django.db import DatabaseError

from shop.core.errors import ShopError
from shop.core.sheets.command import FileCommand
from shop.sales.importing import Plan, Report, Settings, check


class Command(FileCommand):
    help = "Import products from a Shopify or WooCommerce export, or from a plain CSV file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("--update-stock", action="store_true", help="Also set existing variants' stock.")
        add(
            "--replace",
            action="store_true",
            help="Take from each product what its rows leave out: blank values, variants, links.",
        )
        add("--decimal", choices=[".", ","], metavar=".|,", help="The decimal mark, if in doubt.")
        add("--dates", choices=["dmy", "mdy"], help="The order of day and month, if in doubt.")
        add("--encoding", type=_encoding, help="For example cp1251 or shift_jis.")

    def import_file(self, path: Path, dry_run: bool, options: dict[str, Any]) -> None:
        named = {name: options[name] for name in ("update_stock", "replace", "encoding", "decimal")}
        # A batch is many objects that die together. Looking for cycles among them finds none.
        gc.set_threshold(50_000)
        with check(path, Settings(**named, date_order=options["dates"])) as plan:
            self._describe(plan.report)
            if not dry_run:
                self._write(plan)

    def _write(self, plan: Plan) -> None:
        written = 0

        def progress(done: int) -> None:
            nonlocal written
            written = done
            if self.stdout.isatty():
                self.stdout.write(f"{done} of {plan.size}", ending="\r")

        try:
            plan.write(progress)
        except (DatabaseError, ShopError, KeyboardInterrupt) as error:
            raise CommandError(
                f"Stopped after {written} of {plan.size} products ({error!r}). "
                "Import the file again to finish."
            ) from error

    def _describe(self, report: Report) -> None:
        lines = [f"Format: {report.format}"]
        for name, totals in [("Products", report.products), ("Variants", report.variants)]:
            lines.append(
                f"{name}: {totals.new} new, {totals.changed} changed, {totals.unchanged} unchanged"
            )
        if report.skipped:
            lines += [f"Skipped: {report.skipped.count}", *(f"  {x}" for x in report.skipped)]
        if report.notes:
            lines += ["Notes:", *(f"  {each}" for each in report.notes)]
        if report.unread_columns:
            lines.append(f"Columns not imported: {', '.join(report.unread_columns)}")
        self.stdout.write("\n".join(lines))


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise ArgumentTypeError(f"{name} is not a known encoding.") from None
    return name
