from typing import Any

from shop.imports.command import ImportCommand
from shop.orders import order_numbers
from shop.orders.past.importing import PastOrders


class Command(ImportCommand):
    help = "Import past orders, as history, from Shopify's CSV export."
    importer = PastOrders

    def handle(self, *args: Any, **options: Any) -> None:
        super().handle(*args, **options)
        if not options["dry_run"]:
            self.stdout.write(f"The next order will be number {order_numbers.upcoming()}.")
