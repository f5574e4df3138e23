from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from shop.core import database
from shop.project import server


class Command(BaseCommand):
    help = "Migrate and serve a real shop, in one process."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="The address to listen on.")

    def handle(self, *args: Any, host: str, **options: Any) -> None:
        if database.prepare(upgrade=True).is_demo:
            raise CommandError(
                "This data is the demo's, with its users and its play money. "
                "Give the real shop its own SHOP_DATA_DIR."
            )
        server.serve(host, self.announce)

    def announce(self) -> None:
        self.stdout.write(f"Serving {settings.SHOP_URL}/ with its data in {settings.DATA_DIR}")
        self.stdout.flush()
