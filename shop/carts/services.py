"""Filling a cart. A cart holds no stock, and keeps no prices."""

from collections.abc import Collection, Mapping
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from shop.accounts import emails
from shop.accounts.shopper import Shopper
from shop.carts import gift_cards
from shop.carts.models import Cart, CartLine
from shop.core.errors import Invalid, NotFound, ShopError, Stale
from shop.core.metadata import updated
from shop.sales import stock
from shop.sales.models import Variant

MAX_QUANTITY = 999
MAX_LINES = 200
MAX_COUPONS = 10
GUEST_CARTS_KEPT_FOR = timedelta(days=60)


def lock(shopper: Shopper) -> Cart:
    if not shopper.key:
        raise ValueError("Only a guest who is remembered can have a cart.")
    cart = Cart.objects.select_for_update(no_key=True).get_or_create(owner=shopper.key)[0]
    if timezone.now() - cart.changed > timedelta(days=1):
        cart.changed = timezone.now()
        cart.save(update_fields=["changed"])
    return cart


def count(shopper: Shopper) -> int:
    """How many units are in the cart."""
    if not shopper.key:
        return 0
    return sum(CartLine.objects.filter(cart__owner=shopper.key).values_list("quantity", flat=True))


@transaction.atomic
def add(shopper: Shopper, variant_id: int, quantity: int = 1) -> None:
    cart = lock(shopper)
    held = _quantities(cart)
    variant, already = _variant(variant_id), held.get(variant_id, 0)
    if already and variant.for_sale and variant.limit and already + quantity > variant.limit:
        words = _("Only %(stock)s of %(item)s left, and your cart has %(count)s already.")
        names = {"stock": variant.limit, "item": variant, "count": already}
        raise ShopError("out_of_stock", words % names)
    _put(cart, held, variant, already + quantity)


@transaction.atomic
def set_quantity(
    shopper: Shopper, variant_id: int, quantity: int, *, known: Collection[int] = ()
) -> None:
    """Change a line. Zero removes it. With `known`, it replaces only one of those quantities."""
    cart = lock(shopper)
    held = _quantities(cart)
    if variant_id not in held:
        raise NotFound(_("That is not in the cart. Add it first."), field="variant")
    now = held[variant_id]
    if known and now not in {*known, quantity}:
        item = cart.lines.get(variant=variant_id).variant
        words = _("%(item)s was changed to %(now)s elsewhere, so we have not made it %(wanted)s.")
        raise Stale("changed", words % {"item": item, "now": now, "wanted": quantity})
    if quantity:
        _put(cart, held, _variant(variant_id), quantity)
    else:
        cart.lines.filter(variant=variant_id).delete()


@transaction.atomic
def add_what_fits(shopper: Shopper, quantities: Mapping[int, int]) -> list[str]:
    """Add as much of each variant as can be had, and say what could not."""
    cart = lock(shopper)
    held = _quantities(cart)
    variants = Variant.objects.select_related("product").in_bulk(quantities)
    notices = []
    for pk, quantity in quantities.items():
        variant, wanted = variants[pk], held.get(pk, 0) + quantity
        room = variant.for_sale and (pk in held or len(held) < MAX_LINES)
        fits = min(wanted, MAX_QUANTITY, wanted if variant.limit is None else variant.limit)
        if not (room and fits):
            notices.append(_("%s could not be added to your cart.") % variant)
            continue
        held[pk] = fits
        if fits < wanted:
            notices.append(
                _("We have only %(count)s of %(item)s, so your cart has %(count)s.")
                % {"count": fits, "item": variant}
            )
    _save(cart, {pk: held[pk] for pk in quantities if pk in held})
    return notices


@transaction.atomic
def merge(guest: Shopper, customer: Shopper, *, at_checkout: bool = False) -> list[str]:
    """Move a guest's cart into the account that they signed in to, and say what did not fit."""
    theirs = Cart.objects.select_for_update().filter(owner=guest.key).first()
    if theirs is None:
        return []
    notices = add_what_fits(customer, _quantities(theirs))
    if _has_choices(theirs):
        cart = lock(customer)
        # Details typed under another email are someone else's, unless this is their checkout.
        typed = theirs.draft.get("email", "").strip()
        if at_checkout or not typed or (customer.user and emails.belongs_to(customer.user, typed)):
            cart.draft = theirs.draft or cart.draft
            notices += add_metadata(cart, theirs.metadata)
        link_codes(cart, theirs.linked_codes)
        gift_cards.add_known(cart, theirs.gift_cards)
        add_codes(cart, theirs.coupon_codes)
    theirs.delete()
    return notices


def add_codes(cart: Cart, codes: list[str]) -> None:
    """Put coupons ahead of those in a locked cart. Any that does not apply then says why."""
    cart.coupon_codes = list(dict.fromkeys(codes + cart.coupon_codes))[:MAX_COUPONS]
    cart.save()


def link_codes(cart: Cart, codes: list[str]) -> None:
    """Keep codes that came by a link with a locked cart, which the caller saves."""
    cart.linked_codes = list(dict.fromkeys(codes + cart.linked_codes))[:MAX_COUPONS]


def add_metadata(cart: Cart, more: Mapping[str, Any]) -> list[str]:
    """Put another's keys on a locked cart, which the caller saves. Says if they do not fit."""
    try:
        cart.metadata = updated(cart.metadata, more)
    except Invalid:
        return [_("We could not keep the extras that you chose. Please choose them again.")]
    return []


def empty(cart: Cart) -> None:
    cart.lines.all().delete()
    if _has_choices(cart):
        cart.gift_cards = []
        cart.coupon_codes, cart.linked_codes, cart.draft, cart.metadata = [], [], {}, {}
        cart.save()


def metadata(shopper: Shopper) -> dict[str, Any]:
    return Cart.objects.filter(owner=shopper.key).values_list("metadata", flat=True).first() or {}


@transaction.atomic
def set_metadata(shopper: Shopper, key: str, value: Any) -> None:
    """Keep an app's value with the cart, and then with its order. None removes it."""
    cart = lock(shopper)
    cart.metadata = updated(cart.metadata, {key: value})
    cart.save(update_fields=["metadata"])


def draft(shopper: Shopper) -> dict[str, str]:
    return Cart.objects.filter(owner=shopper.key).values_list("draft", flat=True).first() or {}


@transaction.atomic
def keep_draft(shopper: Shopper, entered: Mapping[str, str]) -> None:
    if (cart := _lock_if_filled(shopper)) and cart.draft != entered:
        cart.draft = dict(entered)
        cart.save(update_fields=["draft"])


@transaction.atomic
def keep_choice(shopper: Shopper, key: str, value: Any) -> None:
    """`set_metadata`, for the checkout's page."""
    if _lock_if_filled(shopper):
        set_metadata(shopper, key, value)


def forget_draft(shopper: Shopper) -> None:
    Cart.objects.filter(owner=shopper.key).update(draft={})


def forget_old_guests() -> None:
    cutoff = timezone.now() - GUEST_CARTS_KEPT_FOR
    Cart.objects.filter(owner__startswith="guest:", changed__lt=cutoff).delete()


def _has_choices(cart: Cart) -> bool:
    return any([cart.coupon_codes, cart.linked_codes, cart.gift_cards, cart.draft, cart.metadata])


def _lock_if_filled(shopper: Shopper) -> Cart | None:
    """Not an empty one, so that a request that its order overtook leaves nothing behind."""
    cart = Cart.objects.select_for_update(no_key=True).filter(owner=shopper.key).first()
    return cart if cart and cart.lines.exists() else None


def _quantities(cart: Cart) -> dict[int, int]:
    return dict(cart.lines.values_list("variant", "quantity"))


def _variant(pk: int) -> Variant:
    variant = Variant.objects.select_related("product").filter(pk=pk).first()
    # Not even the name of a draft may show.
    if variant is None or not variant.for_sale:
        raise NotFound(
            _("No such variant is on sale. Use the id of one of a product's variants."),
            field="variant",
        )
    return variant


def _put(cart: Cart, held: Mapping[int, int], variant: Variant, quantity: int) -> None:
    if not 0 < quantity <= MAX_QUANTITY:
        raise Invalid(
            "quantity", _("Choose from 1 to %s of each.") % MAX_QUANTITY, field="quantity"
        )
    if variant.pk not in held and len(held) >= MAX_LINES:
        raise ShopError("cart_full", _("Your cart is full. Check out, or remove something."))
    stock.require(variant, quantity)
    _save(cart, {variant.pk: quantity})


def _save(cart: Cart, quantities: Mapping[int, int]) -> None:
    CartLine.objects.bulk_create(
        [CartLine(cart=cart, variant_id=pk, quantity=each) for pk, each in quantities.items()],
        update_conflicts=True,
        unique_fields=["cart", "variant"],
        update_fields=["quantity"],
    )
