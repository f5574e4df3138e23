"""Going to a gateway's page, and coming back from it."""

import logging

from django.contrib import messages
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from shop.accounts.shopper import Shopper
from shop.orders import access, funds
from shop.orders.models import Order
from shop.payments import charges, gateways
from shop.payments.gateways import Kind
from shop.payments.models import Payment, Status

logger = logging.getLogger(__name__)

#: The most gateway calls that one page waits for. The sweep settles any others.
LOOKED_UP = 2
#: In the session: the order for which the shopper is thanked once it is paid.
UNTHANKED = "unthanked_order"


def from_checkout(request: HttpRequest, order: Order) -> HttpResponse:
    payments = funds.payments_of(order)
    if order.due and not order.on_delivery and not funds.BANK.made(payments.latest("pk")):
        request.session[UNTHANKED] = order.pk
    else:
        messages.success(request, _("Thank you. We have your order."))
    return onward(payments, order.get_absolute_url())


def thank_if_paid(request: HttpRequest, order: Order) -> None:
    if order.status == Order.Status.CONFIRMED and request.session.get(UNTHANKED) == order.pk:
        del request.session[UNTHANKED]
        messages.success(request, _("Thank you. Your order is paid."))


def left_unpaid(request: HttpRequest) -> list[Order]:
    """The shopper's latest orders that they left at a payment page, or whose card was declined."""
    if not (shopper := Shopper.of(request)).key:
        return []
    unpaid = access.orders_of(shopper).filter(status=Order.Status.UNPAID)
    if not unpaid.exists():
        return []
    payments = Payment.objects.filter(purpose=funds.PURPOSE)
    under_way = Q(in_doubt=True) | Q(
        Q(gateway=funds.BANK.gateway.name) | Q(clearing=True), status=Status.PENDING
    )
    left = unpaid.exclude(Exists(payments.filter(under_way, subject=OuterRef("pk"))))
    orders = list(left[:LOOKED_UP])
    if orders and request.method == "GET":
        look_up(payments.filter(subject__in=[order.pk for order in orders]))
        return list(left[:LOOKED_UP])
    return orders


def is_unfinished(payment: Payment | None) -> bool:
    """Whether it is a card payment that has failed, or that the shopper has yet to complete."""
    if payment is None or payment.too_small or funds.BANK.made(payment):
        return False
    return payment.status != Status.SUCCEEDED


def onward(payments: QuerySet[Payment], otherwise: str) -> HttpResponse:
    """To where a payment must be finished, if there is one."""
    waiting = payments.filter(status=Status.PENDING).exclude(action_url="").last()
    return redirect(waiting.action_url if waiting else otherwise)


def look_up(payments: QuerySet[Payment]) -> None:
    """Ask after pending card payments, for a buyer who is back before the gateway's webhook."""
    cards = [gateway.name for gateway in gateways.configured() if gateway.kind == Kind.CARD]
    pending = payments.filter(status=Status.PENDING, gateway__in=cards, clearing=False)
    for pk in list(pending.order_by("-pk").values_list("pk", flat=True)[:LOOKED_UP]):
        try:
            charges.settle(pk)
        except Exception:
            # A gateway raises whenever the outcome is unknown. The page shows it as pending.
            logger.exception("Payment %s could not be looked up", pk)
