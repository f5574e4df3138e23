"""A large cart in a shop with so many automatic discounts."""

from random import Random

from benchmarks.speed.ours import people
from benchmarks.speed.worker import Work
from shop.coupons.models import Coupon
from shop.pricing.models import ShippingZone
from shop.sales import services
from shop.sales.models import Category

TERMS = [
    {"kind": "percent", "percent": 2},
    {"kind": "amount", "amount": 100, "minimum_spend": 2000, "total_limit": 1000},
    {"kind": "buy_get", "buy_quantity": 2, "get_quantity": 1, "percent": 100},
    {"kind": "percent", "percent": 1, "customer_limit": 5},
]


def offer(promotions: int, lines: int) -> dict[str, Work]:
    """A third cover everything, a third a category, and a third five products. Half combine."""
    random = Random(0)
    ShippingZone.objects.create(name="Everywhere").methods.create(name="Post", price=500)
    shelves = [Category.objects.create(name=f"Shelf {n}", slug=f"shelf-{n}") for n in range(10)]
    things = [
        services.create_product(
            {"name": f"Thing {n}", "categories": [shelves[n % 10].pk]},
            [{"regular_price": random.randint(500, 9000), "stock": 100}],
        )
        for n in range(lines)
    ]
    for n in range(promotions):
        made = Coupon.objects.create(
            code=f"AUTO-{n}",
            name=f"Offer {n}",
            is_automatic=True,
            stackable=random.random() < 0.5,
            **TERMS[n % len(TERMS)],
        )
        made.categories.set([random.choice(shelves)] if n % 3 == 1 else [])
        made.products.set(random.sample(things, 5) if n % 3 == 2 else [])
    buyer = people.Customer(thing.variants.get().pk for thing in things)
    return {
        "A quote": Work(lambda _: buyer.post("/api/v1/orders/quote/")),
        "The cart's page": Work(lambda _: buyer.page("/cart/")),
        "A product's page": Work(lambda _: buyer.page(things[0].get_absolute_url())),
    }
