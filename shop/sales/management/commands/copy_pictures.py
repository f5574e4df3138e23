from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from shop.core import database
from shop.sales.models import Picture, Product
from shop.sales.pictures import chores


class Command(BaseCommand):
    help = "Have the running shop copy linked pictures into its storage, and size stored ones."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("handles", nargs="*", metavar="HANDLE", help="Default: all products.")

    def handle(self, *args: Any, handles: list[str], **options: Any) -> None:
        database.prepare()
        products = Product.objects.filter(handle__in=handles)
        if unknown := set(handles) - set(products.values_list("handle", flat=True)):
            raise CommandError(f"No product has the handle {', '.join(sorted(unknown))}.")
        pictures = (
            Picture.objects.filter(product__in=products) if handles else Picture.objects.all()
        )
        self.stdout.write(
            f"Links to copy: {chores.copy_soon(pictures)}. The shop copies them while it runs. "
            "See Linked pictures in the admin."
        )
