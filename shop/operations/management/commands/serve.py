from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from shop.operations import server, startup


class Command(BaseCommand):
    help = "Check the settings, migrate, and serve a real shop."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="The address to listen on.")
        parser.add_argument(
            "--workers",
            type=int,
            default=settings.WEB_CONCURRENCY,
            help="How many processes serve. More than one needs REDIS_URL.",
        )

    def handle(self, *args: Any, host: str, workers: int, **options: Any) -> None:
        if workers < 1:
            raise CommandError("--workers must be at least 1.")
        startup.open_shop(host, workers)
        server.serve(host, self.announce, workers)

    def announce(self) -> None:
        self.stdout.write(f"Serving {settings.SHOP_URL}/ with its data in {settings.DATA_DIR}")
        self.stdout.flush()
