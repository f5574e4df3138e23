"""The codes on a cart: coupons, and gift cards, which a shopper enters in the same box."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from shop.accounts.shopper import Shopper
from shop.carts import contents, gift_cards, services
from shop.core.errors import Invalid, ShopError
from shop.coupons import services as coupons
from shop.coupons.models import Coupon, tidy_code
from shop.giftcards.codes import could_be
from shop.pricing import services as pricing
from shop.pricing.lines import Bill

MAX_CANDIDATES = 50


@transaction.atomic
def apply(shopper: Shopper, codes: Sequence[str], *, keep_others: bool = True) -> None:
    """Put coupons and gift cards on the cart. If one of them would not apply, none is put on."""
    cart = services.lock(shopper)
    if not cart.lines.exists():
        raise ShopError("cart_empty", _("Your cart is empty. Add something first."))
    new = []
    for code in codes:
        if could_be(code) and not coupons.with_codes([tidy_code(code)]):
            gift_cards.add(shopper, cart, code)
        else:
            new.append(coupons.find(shopper, code).code)
    working = []
    if keep_others and cart.coupon_codes:
        bill = contents.read(shopper).bill()
        working = [code for code in cart.coupon_codes if code in bill.savings]
        # One that has given way to a better discount waits, and is not in the new code's way.
        beaten = [x for x in cart.coupon_codes if x not in working and x not in bill.refusals]
        services.link_codes(cart, beaten)
    cart.coupon_codes = list(dict.fromkeys([*working, *new]))
    if len(cart.coupon_codes) > services.MAX_COUPONS:
        raise Invalid(
            "too_many_coupons", _("Use at most %s discount codes.") % services.MAX_COUPONS
        )
    cart.save()
    if refusals := contents.read(shopper).bill().refusals:
        raise ShopError("coupon_refused", " ".join(refusals.values()), field="codes")


@transaction.atomic
def follow_link(shopper: Shopper, code: str) -> Coupon:
    """Keep a code with the cart, which may be empty, until it applies."""
    coupon = coupons.find(shopper, code)
    if reason := coupons.obstacles([coupon], shopper.user).get(coupon.code):
        raise ShopError("coupon_refused", reason)
    cart = services.lock(shopper)
    services.link_codes(cart, [coupon.code])
    cart.save()
    return coupon


@transaction.atomic
def remove(shopper: Shopper, code: str) -> None:
    """A coupon by its code, or a gift card by its last characters."""
    cart = services.lock(shopper)
    gift_cards.remove(cart, code)
    cart.coupon_codes = [each for each in cart.coupon_codes if each != tidy_code(code)]
    cart.linked_codes = [each for each in cart.linked_codes if each != tidy_code(code)]
    cart.save()


def best(shopper: Shopper) -> Bill:
    """The best combination among the cart's, claimed, public and automatic discounts.

    Shipping is to the default address, where there is one that the shop ships to.
    """
    now = contents.read(shopper)
    if not (lines := now.lines):
        raise ShopError("cart_empty", _("Your cart is empty. Add something first."))
    own = Q(code__in=[*lines[0].cart.coupon_codes, *lines[0].cart.linked_codes], is_active=True)
    known = coupons.within_reach(shopper.user) | Coupon.objects.filter(own)
    candidates = list(known.filter(is_automatic=False)[:MAX_CANDIDATES])
    cart = contents.with_coupons(lines, candidates, [x.code for x in candidates], shopper.user)
    automatic = [each for each in now.unasked if each.is_automatic]
    bill = None
    if address := shopper.user and shopper.user.addresses.first():
        with suppress(ShopError):
            to = cart.sent_to(address, shopper.user)
            bill = pricing.best(cart.items, cart.offers, to, automatic)
    bill = bill or pricing.best(cart.items, cart.offers, None, automatic)
    return replace(bill, refusals=cart.refusals | bill.refusals)
