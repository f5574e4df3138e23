"""Many tax rates, against few."""

from collections.abc import Iterator

from benchmarks.speed.processes import new_shop, side_by_side
from benchmarks.speed.table import Plan, Row

HEADER = "Country code,State code,Postcode / ZIP,City,Rate %,Tax name,Priority"
CHARGED = ["US,CO,,,2.9,State,1", "US,CO,80202,,1.1,District,2", "US,CO,,Denver,4.81,City,3"]


def many_rates(plan: Plan) -> Iterator[Row]:
    """40,000 tax rates in the buyer's own state, against the 3 of them that are charged."""
    others = [_rate(number) for number in range(plan.size(40_000, 100) - len(CHARGED))]
    with new_shop() as large, new_shop() as small:
        seconds = []
        for place, rates in ((large, others + CHARGED), (small, CHARGED)):
            place.command("migrate")
            (place.folder / "rates.csv").write_text("\n".join([HEADER, *rates, ""]))
            seconds.append(place.command("import_tax_rates", "rates.csv").seconds)
        yield Row("Import the rates, with the time to start", "s", seconds[0], most=10)
        with large.worker("ours.quoting") as one, small.worker("ours.quoting") as other:
            one.ask("offer"), other.ask("offer")
            many, few = side_by_side(plan.size(20, 1), (one, "quote"), (other, "quote"))
            yield Row("A quote of 5 lines", "ms", many.cpu, few.cpu, ratio=1.2)
            [page] = side_by_side(plan.size(4, 1), (one, "list"))
            yield Row("The admin's list of rates", "ms", page.cpu, most=200)


def _rate(number: int) -> str:
    """Mostly one ZIP code each, among lists, ranges, starts and cities."""
    code = 10_000 + 2 * number + 1
    place = {
        0: f"{code};{code - 5_000:05},",
        1: f"{code}...{code + 1},",
        2: f"{code}*,",
        3: f",Town {number}",
    }.get(number % 10, f"{code},")
    return f"US,CO,{place},{number % 500 / 100},District,2"
