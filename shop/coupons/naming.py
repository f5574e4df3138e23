"""The products and categories that discounts name, as a shopper may see them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import Value
from django.utils.text import get_text_list
from django.utils.translation import gettext as _

from shop.coupons.models import Coupon
from shop.sales.models import Category, Product, product_url

MAX_NAMES = 3


class Named(NamedTuple):
    name: str
    url: str


#: By a coupon's id and a side: "" for what it covers, "get_" for its Y, or "excluded_".
Names = dict[tuple[int, str], list[Named]]
SIDES = ("", "get_", "excluded_")


def named_by(coupons: Sequence[Coupon]) -> Names:
    """In one query. A side that names only drafts is there, and empty."""
    if not coupons:
        return {}
    columns = {
        "categories": ("category__name", "category__slug", Value("")),
        "products": ("product__name", "product__handle", "product__status"),
    }
    first, *rest = (
        getattr(Coupon, side + scope)
        .through.objects.filter(coupon__in=coupons)
        .values_list("coupon", *columns[scope], Value(side))
        for side in SIDES
        for scope in columns
    )
    names: Names = defaultdict(list)
    for coupon, name, slug, status, side in sorted(first.union(*rest, all=True)):
        listed = names[coupon, side]
        if status in ("", Product.Status.ACTIVE) and len(listed) <= MAX_NAMES:
            url = product_url(slug) if status else Category(slug=slug).get_absolute_url()
            listed.append(Named(name, url))
    return dict(names)


def in_words(named: Sequence[Named]) -> str:
    """Such as "Hats, Scarves or Gloves"."""
    words = [each.name for each in named[:MAX_NAMES]]
    if len(named) > MAX_NAMES:
        words.append(_("others"))
    return str(get_text_list(words, _("or"))) if words else _("selected items")


def coverage(coupon: Coupon, names: Names) -> str:
    """What it is for, in sentences. Empty if it is for everything."""
    covered, given, barred = (names.get((coupon.pk, side)) for side in SIDES)
    sentences = []
    if given is not None and coupon.kind == Coupon.Kind.BUY_GET:
        bought = _("anything") if covered is None else in_words(covered)
        sentences.append(_("Buy %(x)s, and get %(y)s.") % {"x": bought, "y": in_words(given)})
    elif covered is not None:
        sentences.append(_("For %s.") % in_words(covered))
    if barred:
        sentences.append(_("Not for %s.") % in_words(barred))
    return " ".join(sentences)
