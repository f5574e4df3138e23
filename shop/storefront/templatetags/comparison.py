"""The rows of a comparison, for its page and its card."""

from collections.abc import Mapping, Sequence
from typing import Any

from babel.units import format_unit
from django import template
from django.utils.translation import gettext as _

from shop.core import money

register = template.Library()


@register.filter
def facts(products: Sequence[Mapping[str, Any]]) -> list[tuple[str, list[str]]]:
    """Each heading with a value for each product, unless none of them has one."""
    headings = {name.casefold(): name for each in products for name in each.get("options", {})}
    chosen = [
        {name.casefold(): ", ".join(values) for name, values in each.get("options", {}).items()}
        for each in products
    ]
    rows = [
        (_("Brand"), [each.get("brand", "") for each in products]),
        (_("Category"), [each.get("category", "") for each in products]),
        *(
            (_("%s, in stock") % name, [each.get(key, "") for each in chosen])
            for key, name in headings.items()
        ),
        (_("Weight"), [_weights(each) for each in products]),
    ]
    return [(heading, values) for heading, values in rows if any(values)]


def _weights(product: Mapping[str, Any]) -> str:
    known = filter(None, (product.get("grams"), product.get("max_grams")))
    return " \N{EN DASH} ".join(map(_weight, known))


def _weight(grams: int) -> str:
    amount, unit = (grams, "gram") if grams < 1000 else (round(grams / 1000, 2), "kilogram")
    return format_unit(amount, f"mass-{unit}", "short", locale=money.locale())
