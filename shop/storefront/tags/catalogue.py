"""Products and categories."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from django.utils import formats
from django.utils.html import format_html
from django.utils.translation import gettext as _

from shop.storefront.tags import register
from shop.storefront.tags.amounts import units


@register.filter
def stars(rating: Decimal | float) -> str:
    full = int(float(rating) + 0.5)
    name = _("%s out of 5") % formats.number_format(rating)
    marks = "★" * full + "☆" * (5 - full)
    return format_html('<span class="stars" role="img" aria-label="{}">{}</span>', name, marks)


@register.filter
def families(categories: Sequence[Mapping[str, Any]]) -> list[list[Mapping[str, Any]]]:
    """Categories in the tree's order, split before each one that is at the top."""
    split: list[list[Mapping[str, Any]]] = []
    for category in categories:
        if category["parent"] is None or not split:
            split.append([])
        split[-1].append(category)
    return split


@register.filter
def selected_variant(product: Mapping[str, Any]) -> Mapping[str, Any]:
    variants: Sequence[Mapping[str, Any]] = product["variants"]
    return max(variants, key=lambda each: each["id"] == product.get("selected"))


@register.filter
def pictures(product: Mapping[str, Any]) -> list[str]:
    """Those that its variants show, each once, and the chosen one's first."""
    variants = [selected_variant(product), *product["variants"]]
    return list(dict.fromkeys(_picture(each, product) for each in variants))


@register.simple_tag
def picture_of(variant: Mapping[str, Any], product: Mapping[str, Any], shown: list[str]) -> int:
    return shown.index(_picture(variant, product))


def _picture(variant: Mapping[str, Any], product: Mapping[str, Any]) -> str:
    return str(variant.get("image") or next(iter(product["images"]), ""))


@register.filter
def cheapest(variants: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """The variant that costs least, with the `max_price` among them all."""
    by_price = sorted(variants, key=lambda variant: units(variant["price"]))
    return {**by_price[0], "max_price": by_price[-1]["price"]}
