from typing import Any

from django.core.management import BaseCommand

from shop.operations import startup
from shop.project.celery import app


class Command(BaseCommand):
    help = "Run Celery's beat, which tells the workers to look for jobs that are due."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        startup.open_for_celery()
        self.stdout.write("Keeping time for the workers")
        self.stdout.flush()
        app.start(["--quiet", "beat"])
