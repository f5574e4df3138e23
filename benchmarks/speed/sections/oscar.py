"""The shop beside Oscar."""

from collections.abc import Iterator

from benchmarks.speed.processes import new_shop, side_by_side
from benchmarks.speed.table import Plan, Row

#: The row, our work, Oscar's work, our largest share of its CPU, and our most queries.
ROWS = [
    ("20 products with price and stock", "list", "list", 0.5, 4),
    ("The same, against a view tuned for it", "list", "tuned list", 1, None),
    ("One product with price and stock", "product", "product", 0.5, None),
    ("Add a fifth line to the cart", "add", "add", 0.5, 10),
    ("Read a cart of 5 lines", "cart", "cart", 0.5, 6),
    ("Check out 5 lines (we also take payment and invoice)", "checkout", "checkout", 0.5, 36),
    ("List 20 orders", "orders", "orders", 0.5, 6),
    ("Catalogue page (24 products, against 20)", "catalogue page", "catalogue page", 0.5, 6),
    ("Product page", "product page", "product page", 0.5, None),
    ("Cart page, 5 lines", "cart page", "cart page", 0.5, None),
]


def compare(plan: Plan) -> Iterator[Row]:
    """CPU and queries against Oscar with oscar-api, on SQLite, with 2,000 products."""
    settings = "benchmarks.speed.peers.oscar_settings"
    with (
        plan.peers(DJANGO_SETTINGS_MODULE=settings) as theirs,
        theirs.worker("peers.oscar_shop") as oscar,
        new_shop() as shop,
        shop.worker("ours.plain_shop") as ours,
    ):
        for worker in (ours, oscar):
            worker.ask("offer", plan.size(2000, 60))
        counts = []
        for work, our_name, their_name, share, queries in ROWS:
            us, them = side_by_side(plan.rounds, (ours, our_name), (oscar, their_name))
            yield Row(work, "ms", us.cpu, them.cpu, ratio=share)
            if queries:
                counts.append(
                    Row(f"Queries: {our_name}", "", us.queries, them.queries, most=queries)
                )
        yield from counts
        for name in ("add", "cart", "checkout", "orders"):
            many, one = side_by_side(1, (ours, f"{name} of 50"), (ours, f"{name} of 1"))
            yield Row(
                f"Queries: {name}, 50 lines against 1", "", many.queries, one.queries, ratio=1
            )
