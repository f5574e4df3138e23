"""Paying an order another way, and taking in a payment that may have been overtaken."""

from django.utils.translation import gettext as _

from shop.core import money
from shop.core.errors import ShopError
from shop.orders import funds
from shop.orders.changes import Change
from shop.orders.models import Order
from shop.payments import charges, refunds
from shop.payments.gateways import Kind
from shop.payments.models import Payment, Status
from shop.payments.sources import Source


def change_method(change: Change, source: Source) -> None:
    """Pay another way. The earlier payments go back only once the new one has succeeded."""
    order = change.order
    funds.require_open(order)
    if order.status == Order.Status.UNPAID or order.cash_to_collect:
        funds.pay(change, source)
        return
    holdings = refunds.holdings(funds.payments_of(order))
    new_card = source.gateway.kind == Kind.CARD and source.method is None
    others = [each for each in holdings if new_card or not source.made(each[0])]
    # What gift cards paid stays paid, unless that is all there is to replace.
    if any(payment.gateway != Kind.GIFT_CARD for payment, _left in holdings):
        others = [each for each in others if each[0].gateway != Kind.GIFT_CARD]
    amount = order.due + sum(left for _payment, left in others)
    if not amount:
        raise ShopError("same_method", _("The order is already paid that way. Choose another."))
    change.limit_repeats()
    funds.make_way(order)
    if source.gateway.kind == Kind.DEPOSIT:
        change.note(_("Payment method changed to: %s.") % source.label, _("Payment method changed"))
    else:
        change.note(_("You asked to pay another way: %s.") % source.label, _("Paying another way"))
    payment = funds.collect(change, source, amount, replaces=True)
    if payment.status == Status.SUCCEEDED:
        absorb(change, payment)
    elif others:
        back = ", ".join(f"{money.display(left)} ({each.label})" for each, left in others)
        change.note(_("Once that is paid, this goes back: %s.") % back)


def absorb(change: Change, payment: Payment) -> None:
    """Take in a payment that has succeeded. If it was not needed, it is the first to go back."""

    later = funds.payments_of(change.order).filter(pk__gt=payment.pk, status=Status.SUCCEEDED)
    replaces = payment.replaces and not later.filter(replaces=True).exists()

    def turn(each: Payment) -> tuple:
        if not replaces:
            return (each != payment,)
        is_alike = (each.gateway, each.method_id) == (payment.gateway, payment.method_id)
        return each == payment, each.gateway == Kind.GIFT_CARD, is_alike

    funds.balance(change, turn=turn)
    rest, others = change.order.due, funds.payments_of(change.order).filter(replaces=False)
    if not rest:
        charges.abandon(others)
        return
    awaited = others.filter(status=Status.PENDING)
    transfers = awaited.filter(gateway=funds.BANK.gateway.name)
    came_short = funds.BANK.made(payment) and not awaited
    if came_short or transfers.exclude(amount=rest):
        charges.abandon(transfers)
        change.note(_("%s is still to pay.") % money.display(rest))
        change.subject = _("Still to pay")
        funds.collect(change, funds.BANK, rest)
