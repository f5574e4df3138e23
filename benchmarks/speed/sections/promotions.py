"""Many automatic discounts, against none."""

from collections.abc import Iterator

from benchmarks.speed.processes import new_shop, side_by_side
from benchmarks.speed.table import Plan, Row


def many_promotions(plan: Plan) -> Iterator[Row]:
    """200 automatic discounts that all reach a cart of 100 lines, against none."""
    with new_shop() as busy, new_shop() as plain:
        for place in (busy, plain):
            place.command("migrate")
        with busy.worker("ours.promoting") as one, plain.worker("ours.promoting") as other:
            other.ask("offer", 0, plan.size(100, 5))
            for name in one.ask("offer", plan.size(200, 4), plan.size(100, 5)):
                many, none = side_by_side(plan.size(10, 1), (one, name), (other, name))
                yield Row(name, "ms", many.cpu, none.cpu, most=250)
