"""How people ask for each operation, by its id. The router learns from these; no model gets them.

Write one example to a line, as people really type: terse, rambling, misspelt, or as a question.
Name a different product each time, since a word that recurs is taken to be part of the request.
"""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

#: What most conversations come to need. They are offered together, when the offer first grows.
COMMON = frozenset(
    {"orders_list", "orders_create", "orders_quote", "addresses_list", "saved_methods_list"}
    | {"cart_set_quantity", "cart_remove", "cart_apply_coupons", "coupons_list", "favourites_add"}
    | {"policies_search", "reviews_list", "products_similar", "products_compare"}
    | {"payment_options_list", "shipping_estimate", "deposit_retrieve", "returns_list"}
    | {"categories_list", "invoices_list"}
    | {"staff_orders_list", "staff_orders_retrieve", "staff_products_retrieve"}
    | {"staff_customers_list", "staff_returns_list", "staff_reports_revenue"}
)


def added_to(hints: Mapping[str, Any], operation: str) -> dict[str, Any]:
    """An operation's own hints, with those that the files here hold for it."""
    more = dict(written().get(operation, {}))
    if operation in COMMON:
        more["common"] = True
    examples = list(dict.fromkeys([*hints.get("examples", ()), *more.get("examples", ())]))
    return {**hints, **more} | ({"examples": examples} if examples else {})


@cache
def written() -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {}
    for file in files(__package__).iterdir():
        if file.name.endswith(".toml"):
            found |= tomllib.loads(file.read_text(encoding="utf-8"))
    for hints in found.values():
        for each in (hints, *hints.get("presets", ())):
            each["examples"] = each.get("examples", "").strip().splitlines()
    return found
