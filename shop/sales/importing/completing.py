"""What a listing leaves open because its file holds only a part of the product.

The variants that the shop has fill it in. A listing that is complete stays as it is.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product
from typing import Any

from django.utils.html import escape

from shop.core.money import share
from shop.sales import options
from shop.sales.descriptions import sanitise
from shop.sales.importing.listings import MAX_VARIANTS, Item, Listing, choice


def complete(listing: Listing, variants: list[dict[str, Any]]) -> None:
    on_sale = [each for each in variants if each["is_active"]] or variants
    offered = options.gather(each["options"] for each in on_sale)
    for item in listing.items:
        # Shopify names the options only in a product's first row.
        for pair, name in zip(item.options or [], offered, strict=False):
            pair[0] = pair[0] or name
    if listing.parent:
        listing.items = list(_variations(listing.items, offered, variants))
        listing.parent = ""
    if listing.facts:
        chosen = options.gather(item.options or [] for item in listing.items)
        _append_facts(listing, {name.casefold() for name in (chosen if listing.items else offered)})


def _variations(
    items: list[Item], offered: dict[str, list[str]], variants: list[dict[str, Any]]
) -> Iterator[Item]:
    """A variation without its parent. A blank value means any that no other variation is for."""
    skus = {choice(each["options"]): each["sku"] for each in variants}
    taken = {choice(item.options or []) for item in items}
    for item in items:
        stated = {name.casefold(): [name, value] for name, value in item.options or []}
        axes = [
            [[name, each] for each in ([pair[1]] if pair[1] else values)]
            for name, values in offered.items()
            if (pair := stated.pop(name.casefold(), None))
        ]
        axes += [[pair] for pair in stated.values() if pair[1]]
        choices = list(map(list, islice(product(*axes), MAX_VARIANTS + 1)))
        if choice(item.options or []) != choice(choices[0]):
            free = (each for each in choices if choice(each) not in taken)
            choices = [each for each in free if skus.get(choice(each), item.sku) == item.sku]
            taken.update(map(choice, choices))
        level = item.fields.get("stock")
        parts = share(level, [1] * len(choices)) if level and choices else None
        for index, each in enumerate(choices):
            fields = item.fields | ({"stock": parts[index]} if parts else {})
            yield replace(item, options=each, fields=fields)


def _append_facts(listing: Listing, option_names: set[str]) -> None:
    facts = "".join(
        f"<li>{escape(name)}: {escape(text)}</li>"
        for name, text in listing.facts
        if name.casefold() not in option_names
    )
    html = facts and sanitise(f"<ul>{facts}</ul>")
    if "description" in listing.fields:
        listing.fields["description"] += html
    else:
        listing.summary += html
    listing.facts = []
