"""How one file writes numbers and dates. One clear cell, such as 19,99, settles the unclear."""

from collections import defaultdict
from collections.abc import Mapping
from typing import cast

from shop.core import numbers
from shop.sales.importing import dates

_NUMBERS = {
    "price": "money",
    "sale_price": "money",
    "compare_at": "money",
    "weight": "weight",
    "stock": "count",
}


class Notation:
    def __init__(self, decimal: str | None, order: dates.Order | None, *, exported: bool) -> None:
        self._decimal = decimal
        self._order = order
        self._exported = exported
        self._seen: dict[str, set[str]] = defaultdict(set)

    def learn(self, cells: Mapping[str, str]) -> None:
        for key, kind in _NUMBERS.items():
            text = cells.get(key, "")
            if ("." in text or "," in text) and (mark := numbers.decimal_mark(text)):
                self._seen[kind].add(mark)
        for key in ("sale_starts", "sale_ends"):
            if key in cells and (order := dates.order_of(cells[key])):
                self._seen["date"].add(order)

    def decimal_mark(self, key: str, text: str) -> str | None:
        kind = _NUMBERS.get(key, "count")
        # WooCommerce writes prices in the shop's own notation, and weights with a point.
        pointed = kind == "weight" and self._exported and "." in text
        return self._decimal or _only(
            self._seen[kind] or ({"."} if pointed else self._seen["money"])
        )

    def date_order(self) -> dates.Order | None:
        return self._order or cast("dates.Order | None", _only(self._seen["date"]))


def _only(seen: set[str]) -> str | None:
    return next(iter(seen)) if len(seen) == 1 else None
