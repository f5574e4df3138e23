"""The demo shop's products, from catalogue.toml, with their pictures."""

import tomllib
from collections.abc import Iterator
from datetime import timedelta
from itertools import product as combinations
from pathlib import Path
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone
from django.utils.html import escape

from shop.core import money
from shop.sales import index
from shop.sales.importing.listings import Item, Listing
from shop.sales.importing.writing import write
from shop.sales.models import Picture, Product

FOLDER = Path(__file__).parent


@transaction.atomic
def load() -> None:
    """Add the products. An empty shop gives them the same ids each time."""
    entries = tomllib.loads((FOLDER / "catalogue.toml").read_text(encoding="utf-8"))
    write([[_listing(number, *entry) for number, entry in enumerate(entries.items(), 1)]])
    products = list(Product.objects.filter(handle__in=entries, pictures=None).order_by("pk"))
    Picture.objects.bulk_create(
        picture for each in products for picture in _pictures(each, entries[each.handle])
    )
    index.refresh(each.pk for each in products)


def _listing(number: int, handle: str, entry: dict[str, Any]) -> Listing:
    fields = {
        "name": entry["name"],
        "description": f"<p>{escape(entry['description'])}</p>",
        "brand": entry["brand"],
        "tags": entry["tags"],
        "status": Product.Status.DRAFT if entry.get("draft") else Product.Status.ACTIVE,
    }
    categories = [tuple(entry["category"].split(" > "))]
    items = list(_items(number, entry))
    return Listing(number, handle, fields=fields, categories=categories, items=items, whole=True)


def _items(number: int, entry: dict[str, Any]) -> Iterator[Item]:
    options = entry.get("options", {})
    today = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    for position, values in enumerate(combinations(*options.values()), 1):
        fields = {
            "sku": f"SC-{number:03}-{position:02}",
            "regular_price": money.from_decimal(_value(entry, "price", values)),
            "stock": _value(entry, "stock", values),
            "grams": entry["grams"],
        }
        if sale := entry.get("sale"):
            fields["sale_price"] = money.from_decimal(sale["price"])
            fields["sale_starts"] = today + timedelta(days=sale["from_day"])
            fields["sale_ends"] = today + timedelta(days=sale["to_day"])
        yield Item(number, [list(pair) for pair in zip(options, values, strict=True)], fields)


def _value(entry: dict[str, Any], name: str, values: tuple[str, ...]) -> int:
    exceptions = entry.get(f"{name}_of", {})
    found = (exceptions[key] for key in (" / ".join(values), *values) if key in exceptions)
    return int(next(found, entry[name]))


def _pictures(product: Product, entry: dict[str, Any]) -> Iterator[Picture]:
    for position, colour in enumerate(entry.get("options", {}).get("Colour", [""])):
        name = f"{product.handle}.{colour.lower()}.svg" if position else f"{product.handle}.svg"
        stored = f"products/{name}"
        if not default_storage.exists(stored):
            drawing = (FOLDER / "pictures" / name).read_bytes()
            stored = default_storage.save(stored, ContentFile(drawing))
        alt = f"{product.name} in {colour.lower()}" if colour else product.name
        yield Picture(product=product, file=stored, alt=alt, position=position)
