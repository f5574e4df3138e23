from typing import Any

from django.core.management import BaseCommand, CommandError

from shop.core import database
from shop.operations import audit


class Command(BaseCommand):
    help = "Check that money, stock and coupons add up. Safe to run on a live shop."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        database.prepare()
        faults = audit.faults()
        for fault in faults:
            self.stdout.write(fault)
        if faults:
            raise CommandError(f"The books do not add up. Faults: {len(faults)}.")
        self.stdout.write("Money, stock and coupons add up.")
