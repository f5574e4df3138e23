from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import transaction

from shop.accounts.models import User
from shop.core import database
from shop.demo import past, sign_in, store
from shop.operations import server
from shop.orders.models import Order


class Command(BaseCommand):
    help = "Serve the demo shop on 127.0.0.1, and load it first if the shop is new."

    def handle(self, *args: Any, **options: Any) -> None:
        if not database.prepare(upgrade=True).is_demo:
            if User.objects.exists() or Order.objects.exists():
                raise CommandError(
                    "This is a real shop, and the demo would let it take play money. "
                    "Use `serve`, or give the demo its own SHOP_DATA_DIR."
                )
            with transaction.atomic():
                passwords = store.load()
                past.load()
            self.say("The demo's users. Their passwords are shown only this once:")
            for email, password in passwords.items():
                self.say(f"  {email:22} {password}")
        server.serve("127.0.0.1", self.announce)

    def announce(self) -> None:
        for user in User.objects.filter(email__in=[store.SHOPPER, store.OWNER]).order_by(
            "is_staff"
        ):
            self.say(f"Sign in as {user.email} (one use): {sign_in.link(user)}")
        self.say(f"Serving {settings.SHOP_URL}/ with its data in {settings.DATA_DIR}")
        self.say("Mail is printed here. Stop with Ctrl-C.")

    def say(self, line: str) -> None:
        self.stdout.write(line)
        self.stdout.flush()
