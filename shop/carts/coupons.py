"""The coupons on a cart."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from shop.accounts.shopper import Shopper
from shop.carts import contents, services
from shop.core.errors import Invalid, ShopError
from shop.coupons import services as coupons
from shop.coupons.models import Coupon, tidy_code
from shop.pricing import services as pricing
from shop.pricing.lines import Bill

MAX_CANDIDATES = 50


@transaction.atomic
def apply(shopper: Shopper, codes: Sequence[str], *, keep_others: bool = True) -> None:
    """Put coupons on the cart. If one of them would not apply, none is put on."""
    cart = services.lock(shopper)
    if not cart.lines.exists():
        raise ShopError("cart_empty", _("The cart is empty. Add something first."))
    new = [coupons.find(shopper, code).code for code in codes]
    working = contents.read(shopper).bill().savings if keep_others else {}
    cart.coupon_codes = list(dict.fromkeys([*working, *new]))
    if len(cart.coupon_codes) > services.MAX_COUPONS:
        raise Invalid("too_many_coupons", _("Use at most %s coupons.") % services.MAX_COUPONS)
    cart.save()
    if refusals := contents.read(shopper).bill().refusals:
        raise ShopError("coupon_refused", " ".join(refusals.values()), field="codes")


@transaction.atomic
def remove(shopper: Shopper, code: str) -> None:
    cart = services.lock(shopper)
    cart.coupon_codes = [each for each in cart.coupon_codes if each != tidy_code(code)]
    cart.save()


def best(shopper: Shopper) -> Bill:
    """The best combination among the cart's, the claimed and the public coupons.

    Shipping is to the default address, where there is one that the shop ships to.
    """
    lines = contents.read(shopper).lines
    if not lines:
        raise ShopError("cart_empty", _("The cart is empty. Add something first."))
    entered = Q(code__in=lines[0].cart.coupon_codes, is_active=True)
    candidates = (coupons.within_reach(shopper.user) | Coupon.objects.filter(entered))[
        :MAX_CANDIDATES
    ]
    cart = contents.with_coupons(lines, list(candidates), shopper.user)
    bill = None
    if address := shopper.user and shopper.user.addresses.first():
        with suppress(ShopError):
            to = cart.sent_to(address, shopper.user)
            bill = pricing.best(cart.items, cart.offers, to)
    bill = bill or pricing.best(cart.items, cart.offers, None)
    return replace(bill, refusals=cart.refusals | bill.refusals)
