"""Customers and past orders from made-up files in Shopify's layout."""

import csv
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.speed.processes import new_shop
from benchmarks.speed.table import Plan, Row

MOST_SECONDS, FLAT = 60, 1.2
#: A state, a city, and how its ZIP codes start.
_PLACES = [("MA", "Boston", "02"), ("CA", "Fresno", "93"), ("TX", "Austin", "78")]

Cells = dict[str, object]


def customers_and_orders(plan: Plan) -> Iterator[Row]:
    """Importing 50,000 customers, and 50,000 orders of 1 to 3 items, against a tenth as many."""
    size = plan.size(50_000, 100)
    with new_shop() as large, new_shop() as small:
        for shop in (large, small):
            shop.command("migrate")
        for kind, rows in (("customers", _customer), ("orders", _order)):
            _write(large.folder / "file.csv", rows, size)
            _write(small.folder / "file.csv", rows, size // 10)
            many, few = (shop.command(f"import_{kind}", "file.csv") for shop in (large, small))
            yield Row(f"Import {kind}", "s", many.seconds, few.seconds, most=MOST_SECONDS)
            yield Row(f"Import {kind}: peak memory", "MB", many.megabytes, few.megabytes, FLAT)


def _write(path: Path, rows: Callable[[int], list[Cells]], size: int) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows(0)[0])
        writer.writeheader()
        writer.writerows(row for number in range(size) for row in rows(number))


def _address(number: int, prefix: str, suffix: str = "") -> Cells:
    state, city, start = _PLACES[number % len(_PLACES)]
    return {
        f"{prefix} Address1": f"{number} Elm Street",
        f"{prefix} City": city,
        f"{prefix} Province{suffix}": state,
        f"{prefix} Country{suffix}": "US",
        f"{prefix} Zip": f"'{start}{number % 700 + 100}",
        f"{prefix} Phone": f"'+1617{number:07}",
    }


def _customer(number: int) -> list[Cells]:
    return [
        {
            "Customer ID": f"'{7_000_000_000 + number}",
            "First Name": f"First{number % 500}",
            "Last Name": f"Last{number}",
            "Email": f"customer{number}@example.com",
            "Accepts Email Marketing": "no" if number % 3 else "yes",
            **_address(number, "Default Address", " Code"),
        }
    ]


def _order(number: int) -> list[Cells]:
    count = number % 3 + 1
    rows: list[Cells] = [
        {
            "Name": f"#{1001 + number}",
            "Email": f"customer{number // 2}@example.com",
            "Created at": f"{2020 + number % 5}-{number % 12 + 1:02}-15 10:30:00 -0500",
            "Lineitem quantity": 1,
            "Lineitem name": f"Product {(number + line) % 2000} - Medium / Blue",
            "Lineitem price": "20.00",
            "Lineitem sku": f"SKU-{(number + line) % 2000}",
            "Lineitem fulfillment status": "fulfilled",
        }
        for line in range(count)
    ]
    rows[0] |= {"Financial Status": "paid", "Fulfillment Status": "fulfilled", "Currency": "USD"}
    rows[0] |= {"Subtotal": f"{20 * count}.00", "Shipping": "5.00", "Taxes": f"{count}.00"}
    rows[0] |= {"Total": f"{21 * count + 5}.00", "Shipping Method": "Standard"}
    for side in ("Billing", "Shipping"):
        rows[0] |= {f"{side} Name": f"First{number % 500} Last{number}", **_address(number, side)}
    return rows
