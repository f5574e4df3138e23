from argparse import ArgumentParser
from datetime import timedelta
from typing import Any

from django.core.management import BaseCommand, CommandError

from shop.accounts import tokens
from shop.accounts.models import User
from shop.core import database
from shop.core.errors import ShopError


class Command(BaseCommand):
    help = "Print a new API token for a user, to send as `Authorization: Bearer TOKEN`."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--name", default="Command line")
        parser.add_argument("--days", type=int, default=tokens.LIFETIME.days)
        parser.add_argument("--read-only", action="store_true", help="It can change nothing.")

    def handle(self, *args: Any, email: str, name: str, days: int, **options: Any) -> None:
        database.prepare()
        if not 0 < days <= 3650:
            raise CommandError("--days takes a number from 1 to 3650.")
        user = User.objects.filter(email=email.strip().lower(), is_active=True).first()
        if user is None:
            raise CommandError(f"No active user has the email {email}.")
        lifetime = timedelta(days=days)
        try:
            secret = tokens.issue(user, name[:100], lifetime, read_only=options["read_only"])
        except ShopError as error:
            raise CommandError(error.message) from None
        self.stdout.write(secret)
