"""What webhooks cost the work that causes their events."""

from collections.abc import Iterator

from benchmarks.speed import made_up_catalogue
from benchmarks.speed.processes import new_shop, side_by_side
from benchmarks.speed.table import Plan, Row


def five_against_none(plan: Plan) -> Iterator[Row]:
    """Five webhooks that each want every event, against none, in CPU time."""
    with new_shop(SHOP_SEARCH_MODEL="off") as told, new_shop(SHOP_SEARCH_MODEL="off") as plain:
        size = plan.size(10_000, 50)
        for place in (told, plain):
            place.command("migrate")
            made_up_catalogue.write(place.folder / "products.csv", size)
        with told.worker("ours.announcing") as one, plain.worker("ours.announcing") as other:
            one.ask("offer", 5)
            other.ask("offer", 0)
            five, none = side_by_side(plan.rounds, (one, "checkout"), (other, "checkout"))
            yield Row("Check out 3 lines", "ms", five.cpu, none.cpu, ratio=2)
            yield Row("Its queries", "", five.queries, none.queries)
            slow, quick = (each.ask("import_products", "products.csv") for each in (one, other))
            yield Row(f"Import {size:,} products", "s", slow, quick, ratio=1.5)
