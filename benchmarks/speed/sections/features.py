"""The features that have no section of their own, in a usual shop and in one ten times as large."""

import shutil
from collections.abc import Iterator

from benchmarks.speed import made_up_catalogue
from benchmarks.speed.processes import new_shop, side_by_side
from benchmarks.speed.sections.growth import LINEAR
from benchmarks.speed.table import Plan, Row

TARGETS = {"flat": 1.5, "linear": LINEAR}


def ten_times(plan: Plan) -> Iterator[Row]:
    """20,000 products, orders, chats, gift cards and so on against 2,000, in CPU time."""
    with new_shop(SHOP_SEARCH_MODEL="off") as large, new_shop(SHOP_SEARCH_MODEL="off") as small:
        small.command("migrate")
        shutil.copytree(small.folder, large.folder, dirs_exist_ok=True)
        for place, size in ((large, plan.size(20_000, 200)), (small, plan.size(2_000, 100))):
            made_up_catalogue.write(place.folder / "products.csv", size)
            place.command("import_products", "products.csv")
            with place.worker("ours.busy_year") as worker:
                worker.ask("load", size)

        with large.worker("ours.features") as one, small.worker("ours.features") as other:
            for growth, ratio in TARGETS.items():
                names, _same = (worker.ask("offer", growth) for worker in (one, other))
                for name in names:
                    many, few = side_by_side(plan.size(2, 1), (one, name), (other, name))
                    counted = f" (SQL: {few.queries:.0f})" if few.queries else ""
                    yield Row(name + counted, "ms", many.cpu, few.cpu, ratio=ratio)
                    if many.queries > few.queries:
                        yield Row("  Its queries", "", many.queries, few.queries, ratio=ratio)
