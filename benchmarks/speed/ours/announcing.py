"""A shop with so many webhooks, each for every event. Nothing sweeps here, so none is called."""

import time
from io import StringIO

from django.core.management import call_command

from benchmarks.speed.ours.people import Customer
from benchmarks.speed.worker import Work
from shop.pricing.models import ShippingZone
from shop.sales import services
from shop.webhooks.models import EventType, Webhook


def offer(webhooks: int) -> dict[str, Work]:
    ShippingZone.objects.create(name="Everywhere").methods.create(name="Post", price=500)
    for _ in range(webhooks):
        Webhook.objects.create(url="https://receiver.invalid/", events=EventType.values)
    things = [
        services.create_product({"name": f"Thing {n}"}, [{"regular_price": 900, "stock": 9999}])
        for n in range(3)
    ]
    variants = [thing.variants.get().pk for thing in things]
    return {"checkout": Work(Customer.check_out, lambda: Customer(variants))}


def import_products(file: str) -> float:
    """In CPU seconds."""
    began = time.process_time()
    call_command("import_products", file, stdout=StringIO())
    return time.process_time() - began
