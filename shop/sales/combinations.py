"""Making a product's variants from its options: each size in each colour."""

import re
from collections.abc import Sequence
from itertools import product as each_with_each
from math import prod

from django.db import transaction
from django.utils.translation import gettext as _

from shop.core.errors import Invalid
from shop.core.money import Money
from shop.sales import index, options, services, stock
from shop.sales.models import MAX_VARIANTS, Variant

#: Each option's name, with its values.
Choices = dict[str, list[str]]


def parse(text: str) -> Choices:
    """Read "Size: S, M, L; Colour: Red, Blue". A new line does for the semicolon."""
    pairs = []
    for line in filter(
        str.strip, re.findall(r"""(?:(?<=[:,])\s*["“][^"”\n]*["”]|[^;\n])+""", text)
    ):
        name, _colon, listed = line.replace("：", ":").partition(":")
        if not (values := options.split_list(listed)):
            message = _("Give “%s” a name and values, as in “Size: S, M, L”.") % line.strip()[:60]
            raise Invalid("bad_options", message, field="options")
        pairs += [options.clean([(name, value)]) for value in values]
    choices = options.gather(pairs)
    _check_count(prod(map(len, choices.values())))
    return choices


@transaction.atomic
def add_missing(
    product_id: int, choices: Choices, price: Money | None = None, level: int | None = None
) -> list[Variant]:
    """Make the variants that the product lacks.

    An option that is not named keeps the values that it has. A new option's first value goes to
    the variants that there are. What is not given comes from the most similar of those.
    """
    product = services.lock_product(product_id)
    stored = list(stock.lock(product.variants.values_list("pk", flat=True)).values())
    stored.sort(key=lambda each: each.position)
    on_sale = [each for each in stored if each.is_active]
    known = options.gather(each.options for each in on_sale)
    typed = {name.casefold(): (name, values) for name, values in choices.items()}
    axes = [(name, typed.pop(name.casefold(), (name, own))[1]) for name, own in known.items()]
    axes += typed.values()
    _check_count(prod(len(values) for _name, values in axes))
    if typed:
        for variant in stored:
            named = options.names(variant.options)
            firsts = [(name, own[0]) for key, (name, own) in typed.items() if key not in named]
            variant.options = options.clean([*variant.options, *firsts])
        Variant.objects.bulk_update(stored, ["options"])

    taken = {options.identity(each.options): each for each in stored}
    wanted = each_with_each(*([(name, value) for value in values] for name, values in axes))
    missing = [options.clean(pairs) for pairs in wanted if options.identity(pairs) not in taken]
    _check_count(len(stored) + len(missing))
    if price is None and not stored:
        raise Invalid("no_price", _("Give the new variants a price."), field="price")

    pictures, levels, made = _pictures(on_sale), [], []
    end = max((each.position + 1 for each in stored), default=0)
    for position, pairs in enumerate(missing, end):
        own, variant = options.identity(pairs), Variant(product=product, position=position)
        variant.options = pairs
        if stored:
            like = taken[max(taken, key=lambda other: len(own & other))]
            variant.regular_price, variant.grams = like.regular_price, like.grams
            variant.backorders = like.backorders
        if price is not None:
            variant.regular_price = price
        variant.picture_id = next(filter(None, map(pictures.get, sorted(own))), None)
        levels.append(0 if level is None and stored and like.stock is not None else level)
        made.append(variant)
    services.fit_together([*stored, *made], stored)
    Variant.objects.bulk_create(made)
    stock.count({variant.pk: each for variant, each in zip(made, levels, strict=True)})
    index.refresh([product_id])
    return made


def _pictures(variants: Sequence[Variant]) -> dict[tuple[str, str], int | None]:
    """The picture of each option value whose variants all have the same one."""
    found: dict[tuple[str, str], int | None] = {}
    for variant in variants:
        for pair in options.identity(variant.options):
            if found.setdefault(pair, variant.picture_id) != variant.picture_id:
                found[pair] = None
    return found


def _check_count(count: int) -> None:
    if count > MAX_VARIANTS:
        message = _("That makes %(count)d variants, and a product can have %(most)d. Split it.")
        names = {"count": count, "most": MAX_VARIANTS}
        raise Invalid("too_many_variants", message % names, field="options")
