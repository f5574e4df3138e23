"""A bank transfer that comes late. Its order is opened again if all of it can still be had."""

from collections import Counter

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from shop.core import money
from shop.core.errors import ShopError
from shop.core.money import Money
from shop.coupons import services as coupons
from shop.coupons.models import Coupon
from shop.jobs import services as jobs
from shop.orders import closing, funds
from shop.orders.changes import Actor, by_variant, changing
from shop.orders.models import Order
from shop.payments import refunds
from shop.payments.models import Payment, Status
from shop.payments.purposes import Outlook
from shop.sales import stock
from shop.sales.models import Variant


def outlook(payment: Payment) -> Outlook:
    order = Order.objects.get(pk=payment.subject)
    goes_back = _("The money goes back to the customer, by a transfer that you send.")
    if order.status == Order.Status.EXPIRED:
        if why := _obstacle(order):
            return Outlook(
                f"{_('The order has expired, and cannot be revived.')} {why} {goes_back}"
            )
        return Outlook(_offer(order, payment), can_revive=True)
    if order.is_closed:
        return Outlook(f"{_('The order was cancelled.')} {goes_back}")
    if not (order.due or payment.replaces):
        return Outlook(f"{_('Nothing is left to pay on the order.')} {goes_back}")
    return Outlook()


def revive(payment: Payment) -> None:
    """Make the order unpaid again, at the prices at which it was placed."""
    with changing(payment.subject, Actor.staff(payment.recorded_by)) as change:
        order, wanted = change.order, _quantities(change.order)
        variants = stock.lock(wanted)
        held = _coupons(order, lock=True)
        if why := _obstacle(order):
            raise ShopError("cannot_revive", why)
        stock.move({variants[pk]: -quantity for pk, quantity in wanted.items()}, order.pk)
        coupons.hold(held, order.pk, order.customer, order.email)
        for line in change.lines:
            line.cancelled = line.restocked = 0
        change.save_counts()
        order.status, order.credited = Order.Status.UNPAID, 0
        order.expires = timezone.now() + settings.SHOP_TRANSFER_WINDOW
        jobs.schedule(closing.expire, order.pk, at=order.expires)
        change.note(_("The transfer has come after all, so the order is open again."))
        if kept := _unsent(order):
            refunds.unsent_transfers(funds.payments_of(order)).update(status=Status.CANCELLED)
            change.note(_("The %s that we were to refund counts towards it.") % money.display(kept))


def _offer(order: Order, payment: Payment) -> str:
    sentences = [_("The order has expired, but its items are in stock.")]
    if unsent := _unsent(order):
        called_off = _(
            "Reviving it calls off the refund of %s that waits to be sent. If you have sent that, "
            "mark it as sent first."
        )
        sentences.append(called_off % money.display(unsent))
    if (rest := order.total - unsent - payment.amount) > 0:
        asked = _("The customer is then asked for the remaining %s.")
        sentences.append(asked % money.display(rest))
    return " ".join(sentences)


def _unsent(order: Order) -> Money:
    """What came before the order expired, and is still in the shop's bank account."""
    return sum(each.amount for each in refunds.unsent_transfers(funds.payments_of(order)))


def _obstacle(order: Order) -> str:
    if not order.line1 or (order.customer and not order.customer.is_active):
        return _("The customer's account is closed.")
    wanted = _quantities(order)
    for variant in Variant.objects.filter(pk__in=wanted).select_related("product"):
        if not variant.for_sale or (
            variant.limit is not None and variant.limit < wanted[variant.pk]
        ):
            return _("There is not enough of %s.") % variant
    found = _coupons(order)
    for coupon in found:
        coupon.starts = coupon.ends = None  # it was running when the order was placed
    refused = coupons.obstacles(found, order.customer, order.email)
    usable = {each.code for each in found} - set(refused)
    if gone := [str(offer) for offer in order.terms if offer.code not in usable]:
        return _("Its discount can no longer be used: %s.") % ", ".join(sorted(gone))
    return ""


def _quantities(order: Order) -> Counter[int]:
    return by_variant({line: line.quantity for line in order.goods})


def _coupons(order: Order, *, lock: bool = False) -> list[Coupon]:
    return coupons.with_codes([offer["code"] for offer in order.offers], lock=lock)
