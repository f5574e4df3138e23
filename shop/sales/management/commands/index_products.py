from typing import Any

from django.core.management import BaseCommand

from shop.core import database
from shop.sales import index
from shop.sales.models import Product, SearchEntry
from shop.sales.search import vectors


class Command(BaseCommand):
    help = "Bring the search index up to date, vectors included, and wait for it."

    def handle(self, *_args: Any, verbosity: int, **_options: Any) -> None:
        database.prepare()
        index.refresh(Product.objects.values_list("pk", flat=True), have_changed=False)
        self.stdout.write(f"{SearchEntry.objects.count():,} products are found by their words.")
        if not (vectors.fetch() and vectors.model()):
            self.stdout.write("There is no embedding model, so words alone rank them.")
            return
        batches = 0
        while vectors.make_some():
            batches += 1
            if verbosity and batches % 50 == 0:
                self.stdout.write(f"{vectors.waiting().count():,} to go…")
        self.stdout.write(f"{vectors.current().count():,} products are found by their meaning.")
