from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from shop.core.exports import ExportCommand
from shop.core.spreadsheets import Table
from shop.sales import export, inventory
from shop.sales.categories import Tree
from shop.sales.models import Product


class Command(ExportCommand):
    help = "Export products as a CSV file in the plain import format."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--status", choices=Product.Status.values)
        parser.add_argument("--category", metavar="SLUG", help="Its descendants count too.")
        parser.add_argument("--search", default="", help="Words of a name or brand, or a SKU.")

    def table(self, **options: Any) -> Table:
        products = inventory.search(Product.objects.all(), options["search"])
        if options["status"]:
            products = products.filter(status=options["status"])
        if slug := options["category"]:
            tree = Tree()
            if not (category := tree.find(slug)):
                raise CommandError(f"No category has the slug {slug}.")
            within = tree.with_descendants([category.pk])
            members = Product.categories.through.objects.filter(category__in=within)
            products = products.filter(pk__in=members.values("product"))
        return export.products(products)
