from argparse import ArgumentParser
from datetime import date
from typing import Any

from django.core.management.base import CommandError

from shop.core.errors import Invalid
from shop.core.exports import ExportCommand
from shop.core.spreadsheets import Table
from shop.orders import export, reports
from shop.orders.reports import Period, Step


class Command(ExportCommand):
    help = "Export sales and the tax on them, by country, region and tax, as a CSV file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        day: dict[str, Any] = {"type": date.fromisoformat, "metavar": "YYYY-MM-DD"}
        parser.add_argument("--start", required=True, help="The first day.", **day)
        parser.add_argument("--end", help="The last day. Default: today.", **day)
        parser.add_argument("--step", choices=Step.values, default=Step.MONTH)

    def table(self, **options: Any) -> Table:
        try:
            period = Period.of(options["start"], options["end"])
            return export.taxes(reports.tax(period, Step(options["step"])))
        except Invalid as error:
            raise CommandError(error.message) from error
