"""A day's parcels."""

from collections.abc import Iterator

from benchmarks.speed.processes import new_shop
from benchmarks.speed.table import Plan, Row


def many_orders(plan: Plan) -> Iterator[Row]:
    """200 orders of 3 lines, each of another customer, through the staff API."""
    with new_shop() as shop:
        shop.command("migrate")
        with shop.worker("ours.shipping") as worker:
            worker.ask("offer", plan.size(200, 2))
            for work, name in (("ship", "Ship them all"), ("track", "Import their tracking file")):
                [cost] = worker.ask("time", work, 1)
                yield Row(name, "s", cost["cpu"] / 1000, most=5)
