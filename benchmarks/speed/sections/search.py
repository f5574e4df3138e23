"""Product search in a large catalogue, against one of a tenth the size."""

from collections.abc import Iterator

from benchmarks.speed import made_up_catalogue, postgres
from benchmarks.speed.processes import Place, Unavailable, new_shop, side_by_side
from benchmarks.speed.table import Plan, Row

DRIVER = "ours.searching"
ORDINARY, LONG = "API: two such words", "API: 500 characters"


def on_sqlite(plan: Plan) -> Iterator[Row]:
    """Searching 100,000 products against 10,000, on SQLite, in time on the clock."""
    with new_shop() as large, new_shop() as small:
        yield from _compare(plan, large, small)


def on_postgres(plan: Plan) -> Iterator[Row]:
    """Searching 100,000 products against 10,000, on PostgreSQL, in time on the clock."""
    with (
        postgres.databases("large", "small") as (one, other),
        new_shop(DATABASE_URL=one) as large,
        new_shop(DATABASE_URL=other) as small,
    ):
        yield from _compare(plan, large, small)


def _compare(plan: Plan, large: Place, small: Place) -> Iterator[Row]:
    for place, size in ((small, plan.size(10_000, 100)), (large, plan.size(100_000, 200))):
        made_up_catalogue.write(place.folder / "products.csv", size)
        place.command("import_products", "products.csv")
        with place.worker(DRIVER) as worker:
            if not worker.ask("add_vectors"):
                raise Unavailable("`python -m agentcore fetch` gets the embedding model.")

    with large.worker(DRIVER) as many, small.worker(DRIVER) as few:
        times, before = {}, many.ask("peak_memory")
        for name in (many.ask("offer"), few.ask("offer"))[0]:
            costs = side_by_side(plan.size(5, 1), (many, name), (few, name))
            times[name] = costs[0].wall
            yield Row(name, "ms", costs[0].wall, costs[1].wall, ratio=3)
        long = times.pop(LONG)
        yield Row("The slowest, apart from 500 characters", "ms", max(times.values()), most=50)
        yield Row("500 characters, against two words", "ms", long, times[ORDINARY], ratio=5)
        more = many.ask("peak_memory") - before
        yield Row("Memory that searching adds, with the model", "MB", more, most=250)
