from typing import Any

from django.core.management import BaseCommand

from shop.operations import startup
from shop.project.celery import app


class Command(BaseCommand):
    help = "Run a Celery worker, which sends mail and refunds, expires orders and tidies up."

    def handle(self, *args: Any, **options: Any) -> None:
        startup.open_for_celery()
        self.stdout.write("Working on what is due")
        self.stdout.flush()
        # Workers have nothing to tell each other.
        alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        app.start(["--quiet", "worker", *alone])
