"""Products side by side."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.utils.translation import gettext as _

from shop.core.errors import Invalid
from shop.sales import blurbs, browsing, options
from shop.sales.browsing import Listing
from shop.sales.models import Product, Variant

MOST = 4
DESCRIPTION = 280


@dataclass(frozen=True)
class Column:
    listing: Listing
    description: str
    #: Each option's values that are in stock.
    options: dict[str, list[str]]
    #: Of the lightest and the heaviest variant. None where no weight is known.
    grams: int | None
    max_grams: int | None


def compare(ids: Iterable[int]) -> list[Column]:
    """Those of these products that are on sale, in the same order."""
    if len(ids := list(dict.fromkeys(ids))) > MOST:
        message = _("Compare at most %s products at a time.") % MOST
        raise Invalid("too_many_products", message, field="ids")
    texts = dict(Product.objects.filter(pk__in=ids).values_list("pk", "description"))
    variants = defaultdict(list)
    for variant in Variant.objects.filter(product__in=ids, is_active=True):
        variants[variant.product_id].append(variant)
    rows = browsing.listings([pk for pk in ids if pk in texts])
    boilerplate = blurbs.boilerplate()
    return [
        _column(row, blurbs.of(texts[row.id], DESCRIPTION, boilerplate), variants[row.id])
        for row in rows
    ]


def _column(listing: Listing, description: str, variants: list[Variant]) -> Column:
    weights = sorted({each.grams for each in variants} - {0})
    return Column(
        listing,
        description,
        options.gather(each.options for each in variants if each.in_stock),
        grams=weights[0] if weights else None,
        max_grams=weights[-1] if len(weights) > 1 else None,
    )
