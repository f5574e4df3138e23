"""Large inputs, against those of a tenth the size."""

from collections.abc import Iterator
from contextlib import ExitStack

from benchmarks.speed import made_up_catalogue, postgres
from benchmarks.speed.processes import Place, Usage, new_shop, side_by_side
from benchmarks.speed.table import Plan, Row

#: Ten times the rows, with a fifth more for indexes that are a level deeper.
LINEAR = 12
FLAT = 1.25
IMPORT_SECONDS = 52


def large_things(plan: Plan) -> Iterator[Row]:
    """2,000 variants or categories, 200 lines, 20,000 uses or reviews: each against a tenth."""
    with (
        new_shop() as one,
        new_shop() as other,
        one.worker("ours.large_things") as large,
        other.worker("ours.large_things") as small,
    ):
        small.ask("offer", plan.size(20, 2))
        for name in large.ask("offer", plan.size(200, 3)):
            many, few = side_by_side(plan.size(2, 1), (large, name), (small, name))
            yield Row(name, "ms", many.wall, few.wall, ratio=LINEAR)


def on_sqlite(plan: Plan) -> Iterator[Row]:
    """100,000 products and orders against 10,000, on SQLite, in time on the clock."""
    with new_shop() as large, new_shop() as small:
        yield from _compare(plan, large, small)


def on_postgres(plan: Plan) -> Iterator[Row]:
    """100,000 products and orders against 10,000, on PostgreSQL, in time on the clock."""
    with (
        postgres.databases("large", "small") as (one, other),
        new_shop(DATABASE_URL=one) as large,
        new_shop(DATABASE_URL=other) as small,
    ):
        yield from _compare(plan, large, small)


def _compare(plan: Plan, large: Place, small: Place) -> Iterator[Row]:
    places, sizes = (large, small), (plan.size(100_000, 200), plan.size(10_000, 100))
    for place, size in zip(places, sizes, strict=True):
        place.command("migrate")
        made_up_catalogue.write(place.folder / "products.csv", size)
    # Counted in, the time to start would make any command look better than linear.
    start = min(small.command("export_products").seconds for _ in range(plan.size(3, 1)))

    def rows(work: str, *command: str, most: float | None = None) -> Iterator[Row]:
        many, few = (place.command(*command) for place in places)
        yield Row(work, "s", _after(start, many), _after(start, few), ratio=LINEAR)
        if most:
            yield Row(f"{work}: in all", "s", many.seconds, most=most)
        yield Row(f"{work}: peak memory", "MB", many.megabytes, few.megabytes, ratio=FLAT)

    yield from rows("Import products", "import_products", "products.csv", most=IMPORT_SECONDS)
    with ExitStack() as stack:
        workers = [stack.enter_context(place.worker("ours.large_shop")) for place in places]
        for worker, size in zip(workers, sizes, strict=True):
            worker.ask("load_orders", size)
        yield from rows("Export products", "export_products")
        yield from rows("Export orders", "export_orders")
        # It also proves that the copied orders are as sound as real ones.
        yield Row("Audit", "s", *(_after(start, place.command("audit")) for place in places))

        names, _same = (worker.ask("offer") for worker in workers)
        for name in names:
            many, few = side_by_side(plan.size(4, 1), *((worker, name) for worker in workers))
            yield Row(name, "ms", many.wall, few.wall, ratio=2)


def _after(start: float, usage: Usage) -> float:
    return max(usage.seconds - start, 0.01)
