"""From an order back to a cart: to buy the same again, or in place of an unpaid order."""

from django.db import transaction
from django.utils.translation import gettext as _

from shop.accounts.shopper import Shopper
from shop.carts import gift_cards
from shop.carts import services as carts
from shop.core.errors import ShopError
from shop.giftcards.models import Code
from shop.orders import closing, funds
from shop.orders.changes import Actor, Change, by_variant, changing, listing
from shop.orders.models import Order


def reorder(shopper: Shopper, order: Order) -> list[str]:
    """Put an order's items in the cart, at today's prices, and say which cannot be had."""
    quantities = by_variant({line: line.quantity - line.returned for line in order.goods})
    if not +quantities:
        raise ShopError("all_returned", _("All of it was returned. Choose from the catalogue."))
    return carts.add_what_fits(shopper, +quantities)


@transaction.atomic
def restore_cart(shopper: Shopper, order_id: int, agreed: str | None = None) -> list[str]:
    """Cancel an unpaid order, put its items and coupons in the cart, and say what did not fit."""
    cart = carts.lock(shopper)
    with changing(order_id, Actor.customer(shopper), agreed=agreed) as change:
        give_up(change)
    # What the shopper has put in the cart again meanwhile is not meant twice.
    missing = by_variant({line: line.quantity for line in change.goods})
    missing.subtract(dict(cart.lines.values_list("variant", "quantity")))
    order = change.order
    chosen = {key: value for key, value in order.metadata.items() if key in order.cart_keys}
    notices = carts.add_metadata(cart, chosen | cart.metadata)
    known = Code.objects.filter(card__in=order.gift_cards or (), created__lte=order.created)
    gift_cards.add_known(cart, dict(known.values_list("card", "pk")).values())
    carts.add_codes(cart, [offer.code for offer in order.terms if not offer.is_automatic])
    return notices + carts.add_what_fits(shopper, +missing)


def give_up(change: Change) -> None:
    """The order's side of `restore_cart`."""
    order = change.order
    if order.status not in (Order.Status.UNPAID, Order.Status.EXPIRED):
        raise ShopError("not_unpaid", _("This order is not waiting to be paid. See its page."))
    if funds.payments_of(order).filter(in_doubt=True).exists():
        raise ShopError("in_doubt", _("We are still checking your payment. Try again later."))
    funds.require_none_clearing(order)
    items = listing({line: line.quantity for line in change.goods})
    change.note(_("Going back into your cart: %s.") % items)
    if not order.is_closed:
        change.note(_("The order is cancelled."), _("%s is cancelled") % change.order)
        closing.close(change, Order.Status.CANCELLED)
