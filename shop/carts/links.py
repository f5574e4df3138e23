"""Links that open a filled cart: `/cart/12:1,15:2?discount=CODE`, as Shopify writes them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from urllib.parse import urlencode

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from shop.accounts.shopper import Shopper
from shop.carts import coupons
from shop.carts import services as carts
from shop.core.errors import Invalid, ShopError
from shop.core.rates import RateLimit
from shop.core.site_url import absolute_url
from shop.sales.models import Variant

#: Each opening without a cookie stores a session and a cart.
OPENINGS = RateLimit("cart-links", 300)
_ITEM = re.compile(r"([0-9]{1,18}):([0-9]{1,9})")


def link(quantities: Mapping[int, int], codes: Sequence[str] = ()) -> str:
    """The full address that puts so many of each variant, and these coupons, in a cart."""
    items = ",".join(f"{pk}:{quantity}" for pk, quantity in quantities.items())
    query = f"?{urlencode({'discount': ','.join(codes)})}" if codes and items else ""
    return absolute_url(f"/cart/{items}{query}")


def read(items: str) -> dict[int, int]:
    """The quantities in a link, by variant. An email program may have added a full stop."""
    parts = [part.strip() for part in items.rstrip("./, ").split(",")]
    if len(parts) > carts.MAX_LINES:
        raise Invalid("cart_link", _("That link has more items than a cart can hold."))
    quantities: Counter[int] = Counter()
    for part in parts:
        if not (found := _ITEM.fullmatch(part)):
            raise Invalid("cart_link", _("That link is damaged, so your cart is as it was."))
        quantities[int(found[1])] += int(found[2])
    return +quantities


@transaction.atomic
def fill(shopper: Shopper, quantities: Mapping[int, int], codes: Sequence[str] = ()) -> list[str]:
    """See that the cart has at least these, and say what it could not have. Nothing is removed."""
    OPENINGS.spend(shopper.origin)
    cart = carts.lock(shopper)
    held = dict(cart.lines.values_list("variant", "quantity"))
    found = Variant.objects.select_related("product").in_bulk(quantities)
    # Not even the name of a draft may show.
    sold = [found[pk] for pk in quantities if pk in found and found[pk].for_sale]
    notices, more = [], {}
    if gone := len(quantities) - len(sold):
        words = ngettext(
            "%d item in that link is no longer sold.",
            "%d items in that link are no longer sold.",
            gone,
        )
        notices.append(words % gone)
    for variant in sold:
        has = held.get(variant.pk, 0)
        if not variant.in_stock:
            notices.append(_("Sorry, %s is sold out.") % variant)
        elif has < quantities[variant.pk] and (variant.limit is None or has <= variant.limit):
            more[variant.pk] = quantities[variant.pk] - has
    notices += carts.add_what_fits(shopper, more)
    for code in codes[: carts.MAX_COUPONS]:
        try:
            coupons.follow_link(shopper, code)
        except ShopError as refusal:
            notices.append(refusal.message)
    return notices
