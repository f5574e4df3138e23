"""A quote in a shop of so many tax rates, and the admin's list of them."""

from benchmarks.speed import plain_catalogue as plain
from benchmarks.speed.browser import Browser
from benchmarks.speed.ours import people
from benchmarks.speed.worker import Work
from shop.pricing.models import ShippingZone
from shop.sales import services

ADDRESS = plain.ADDRESS | {"city": "Denver", "region": "CO", "postcode": "80202", "country": "US"}


def offer() -> dict[str, Work]:
    ShippingZone.objects.create(name="Home", countries="US").methods.create(name="Post", price=5)
    stocked = [{"regular_price": 1000, "stock": 100}]
    things = [services.create_product({"name": f"Thing {n}"}, stocked) for n in range(5)]
    buyer = people.Customer(thing.variants.get().pk for thing in things)
    staff = Browser(people.owner())

    def quote(_: None) -> None:
        assert len(buyer.post("/api/v1/orders/quote/", new_address=ADDRESS)["taxes"]) == 3

    return {
        "quote": Work(quote),
        "list": Work(lambda _: staff.page("/admin/pricing/taxrate/")),
    }
