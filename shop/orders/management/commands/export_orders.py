from argparse import ArgumentParser
from datetime import date
from typing import Any

from django.core.management.base import CommandError

from shop.core.errors import Invalid
from shop.core.exports import ExportCommand
from shop.core.spreadsheets import Table
from shop.orders import export
from shop.orders.models import Document, Order
from shop.orders.reports import Period


class Command(ExportCommand):
    help = "Export orders, or invoices and credit notes, as a CSV file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        day: dict[str, Any] = {"type": date.fromisoformat, "metavar": "YYYY-MM-DD"}
        parser.add_argument("--start", default=date(1970, 1, 1), help="The first day.", **day)
        parser.add_argument("--end", default=date(2999, 1, 1), help="The last day.", **day)
        kinds = parser.add_mutually_exclusive_group()
        kinds.add_argument("--status", choices=Order.Status.values, action="append")
        kinds.add_argument(
            "--invoices",
            action="store_true",
            help="A row for each invoice or credit note and tax rate, by the day of issue.",
        )

    def table(self, **options: Any) -> Table:
        try:
            within = Period(options["start"], options["end"]).holds("created")
        except Invalid as error:
            raise CommandError(error.message) from error
        if options["invoices"]:
            return export.documents(Document.objects.filter(within))
        orders = Order.objects.filter(within)
        if options["status"]:
            orders = orders.filter(status__in=options["status"])
        return export.orders(orders)
