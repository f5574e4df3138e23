"""A day's orders, shipped at once."""

from benchmarks.speed.browser import Browser
from benchmarks.speed.ours import people
from benchmarks.speed.worker import Work
from shop.accounts.shopper import Shopper
from shop.carts import services as carts
from shop.orders import checkout
from shop.sales import services


def offer(count: int) -> dict[str, Work]:
    stocked = [{"regular_price": 1000, "stock": 100_000}]
    things = [services.create_product({"name": f"Thing {n}"}, stocked) for n in range(3)]
    variants = [thing.variants.get().pk for thing in things]
    staff = Browser(people.owner())

    def place() -> list[int]:
        shoppers = [Shopper(people.account()) for _ in range(count)]
        for shopper in shoppers:
            carts.add_what_fits(shopper, dict.fromkeys(variants, 1))
        return [checkout.place(each, checkout.Choices("deposit")).pk for each in shoppers]

    def ship(orders: list[int]) -> None:
        assert staff.post("/api/v1/staff/shipments/", orders=orders)["shipped"] == orders

    def track(orders: list[int]) -> None:
        file = "Order,Tracking number\n" + "".join(f"{pk},1Z{pk:016}\n" for pk in orders)
        assert staff.post("/api/v1/staff/shipments/import/", csv=file)["shipped"] == orders

    return {"ship": Work(ship, place), "track": Work(track, place)}
