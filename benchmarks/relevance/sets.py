"""Catalogues, and requests for which the fitting products are known.

Those in requests.csv are model-labelled. Its `fits` is a pattern for "name | categories | brand",
and is empty for what the shop does not sell. Wayfair's queries carry their authors' labels.
"""

import csv
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from shop.demo import catalogue
from shop.sales import importing, services
from shop.sales.models import Product

FOLDS = 4


@dataclass(frozen=True)
class Set:
    name: str
    #: Fills an empty shop, and gives each request with the ids of the products that fit it.
    load: Callable[[], dict[str, set[int]]]


def of(data: Path, part: str) -> Iterator[Set]:
    shops: dict[str, Callable[[], None]] = {
        "demo": catalogue.load,
        "snowdevil": partial(_import, data / "stores/shopify-snowdevil.csv"),
        "home": partial(_import, *sorted(data.glob("catalogues/shopify-*.csv"))),
        "tau2": partial(_tau2, data / "tau2-retail/db.json"),
    }
    with Path(__file__).with_name("requests.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["part"] == part]
    for shop in dict.fromkeys(row["shop"] for row in rows):
        fits = {row["request"]: row["fits"] for row in rows if row["shop"] == shop}
        yield Set(shop, partial(_labelled, shops[shop], fits))
    for fold in range(part == "unseen", FOLDS, 2):
        yield Set("wayfair", partial(_wayfair, data / "stores/wayfair-queries.tsv", fold))


def _labelled(fill: Callable[[], None], fits: dict[str, str]) -> dict[str, set[int]]:
    fill()
    lines = {
        each.pk: f"{each.name} | {', '.join(map(str, each.categories.all()))} | {each.brand}"
        for each in Product.objects.prefetch_related("categories")
        if each.for_sale
    }
    found = {
        request: {pk for pk, line in lines.items() if pattern and re.search(pattern, line)}
        for request, pattern in fits.items()
    }
    if unmet := [request for request, pattern in fits.items() if pattern and not found[request]]:
        raise ValueError(f"No product fits the labels of {unmet}.")
    return found


def _wayfair(path: Path, fold: int) -> dict[str, set[int]]:
    """Three quarters of the queries stand in as titles. Those of a query's class fit it."""
    with path.open(encoding="utf-8") as file:
        rows = [row[1:] for row in list(csv.reader(file, delimiter="\t"))[1:] if row[2]]
    kinds = {
        _add({"name": title}, [[]]): kind
        for at, (title, kind) in enumerate(rows)
        if at % FOLDS != fold
    }
    return {
        query: fitting
        for query, kind in rows[fold::FOLDS]
        if (fitting := {pk for pk in kinds if kinds[pk] == kind})
    }


def _import(*paths: Path) -> None:
    for path in paths:
        with importing.check(path) as checked:
            checked.write()


def _tau2(path: Path) -> None:
    for product in json.loads(path.read_bytes())["products"].values():
        choices = {tuple(each["options"].items()) for each in product["variants"].values()}
        _add({"name": product["name"]}, [list(map(list, pairs)) for pairs in sorted(choices)])


def _add(fields: dict[str, str], choices: list[list[list[str]]]) -> int:
    variants = [{"regular_price": 1000, "options": pairs} for pairs in choices]
    return services.create_product(fields, variants).pk
