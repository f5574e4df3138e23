"""An order's money. One rule covers every case: an order never holds more than is owed on it.

A return, a cheaper swap, a new payment method and money that comes late all leave too much held,
and `balance` gives the excess back.
"""

from collections.abc import Callable

from django.conf import settings
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from shop.accounts import staff
from shop.core import mail, money
from shop.core.errors import ShopError
from shop.core.money import Money
from shop.orders import documents
from shop.orders.changes import Change, listing
from shop.orders.models import Order
from shop.payments import charges, refunds, sources, transfer
from shop.payments.gateways import Kind
from shop.payments.models import Payment, Status, Transfer
from shop.payments.sources import Source

PURPOSE = "order"
#: Enough for any honest customer, and too few to try stolen cards with.
MAX_PAYMENTS = 20


def payments_of(order: Order) -> QuerySet[Payment]:
    return charges.of(PURPOSE, order.pk)


def collect(change: Change, source: Source, amount: Money, *, replaces: bool = False) -> Payment:
    """Start a payment. The caller then calls `balance`."""
    order = change.order
    claim = charges.Claim(
        PURPOSE, order.pk, order.customer_id, order.email, str(order), order.get_absolute_url()
    )
    payment = charges.start(claim, source, amount, replaces=replaces)
    if payment.status == Status.SUCCEEDED:
        note_paid(change, payment)
        return payment
    change.note(
        transfer.instructions(payment)
        or _("%(amount)s to pay: %(how)s.") % money_and_method(payment)
    )
    if order.status == Order.Status.UNPAID:
        # Trying again buys time, but cannot hold the stock for ever.
        limit = order.created + settings.SHOP_TRANSFER_WINDOW + settings.SHOP_PAYMENT_WINDOW
        order.expires = min(max(payment.expires, order.expires or payment.expires), limit)
    return payment


def balance(
    change: Change, to: Source | None = None, turn: Callable[[Payment], tuple] = lambda _: ()
) -> None:
    """Refund what is held beyond what is owed, and confirm an order that is now paid.

    Payments go back oldest first, unless `turn` ranks them otherwise.
    """
    order = change.order
    holdings = sorted(refunds.holdings(payments_of(order)), key=lambda each: turn(each[0]))
    held = sum(left for _payment, left in holdings)
    order.held = min(held, order.owed)
    for refund in refunds.split(holdings, held - order.held, to):
        refunds.start(refund)
        change.note(_("Refund of %(amount)s to: %(how)s.") % money_and_method(refund), _("Refund"))
    if order.status == Order.Status.UNPAID and not order.due:
        _confirm(change)


def balance_new(change: Change, payments: list[Payment]) -> None:
    """`balance` for an order that is being placed: these are all its payments, with no excess."""
    change.order.held = sum(each.amount for each in payments if each.status == Status.SUCCEEDED)
    if not change.order.due:
        _confirm(change)


def settle_difference(change: Change, source: Source | None) -> None:
    """After a change of price, refund to `source` or charge it: by default, as was paid before."""
    order = change.order
    charges.abandon(payments_of(order))
    if order.due > 0 and (payer := source or usual_source(order)):
        collect(change, payer, order.due)
    balance(change, source)


def usual_source(order: Order) -> Source | None:
    """How the customer last chose to pay, if that can be done again."""
    tried = payments_of(order).select_related("method")
    if order.status != Order.Status.UNPAID:
        tried = tried.filter(status=Status.SUCCEEDED)
    last = tried.last()
    return sources.again(last.gateway, last.method) if last else None


def pay(change: Change, source: Source) -> None:
    """Pay what is due, in place of any payment that is still awaited."""
    order = change.order
    if not order.due:
        raise ShopError("nothing_due", _("There is nothing to pay on this order."))
    _make_way(order)
    collect(change, source, order.due)
    balance(change)


def change_method(change: Change, source: Source) -> None:
    """Pay another way. The earlier payments go back only once the new one has succeeded."""
    order = change.order
    require_open(order)
    if order.status == Order.Status.UNPAID:
        pay(change, source)
        return
    holdings = refunds.holdings(payments_of(order))
    new_card = source.gateway.kind == Kind.CARD and source.method is None
    others = [each for each in holdings if new_card or not source.made(each[0])]
    amount = order.due + sum(left for _payment, left in others)
    if not amount:
        raise ShopError("same_method", _("The order is already paid that way. Choose another."))
    _make_way(order)
    change.note(_("Payment method changed to: %s.") % source.label, _("Payment method changed"))
    payment = collect(change, source, amount, replaces=True)
    if payment.status == Status.SUCCEEDED:
        absorb(change, payment)
    elif others:
        back = ", ".join(f"{money.display(left)} ({each.label})" for each, left in others)
        change.note(_("Once that is paid, this goes back: %s.") % back)


def absorb(change: Change, payment: Payment) -> None:
    """Take in a payment that has succeeded. If it was not needed, it is the first to go back."""

    later = payments_of(change.order).filter(pk__gt=payment.pk, status=Status.SUCCEEDED)
    replaces = payment.replaces and not later.filter(replaces=True).exists()

    def turn(each: Payment) -> tuple:
        if not replaces:
            return (each != payment,)
        return each == payment, (each.gateway, each.method_id) == (
            payment.gateway,
            payment.method_id,
        )

    balance(change, turn=turn)
    due, others = change.order.due, payments_of(change.order).filter(replaces=False)
    bank = transfer.TransferGateway()
    if not due:
        charges.abandon(others)
    elif too_much := others.filter(gateway=bank.name, status=Status.PENDING, amount__gt=due):
        # Staff can record a transfer only for the amount that was asked.
        charges.abandon(too_much)
        collect(change, Source(bank), due)


def note_paid(change: Change, payment: Payment) -> None:
    change.note(_("Payment of %(amount)s from: %(how)s.") % money_and_method(payment))


def require_open(order: Order) -> None:
    if order.is_closed:
        raise ShopError("order_closed", _("This order is closed. Place a new one."))
    if not order.is_open_to_change:
        raise ShopError(
            "too_late",
            _("Preparation has started, so it cannot be changed. Withdraw, or return the items."),
        )


def _make_way(order: Order) -> None:
    if payments_of(order).count() >= MAX_PAYMENTS:
        raise ShopError("too_many_payments", _("That was too many tries. Ask staff for help."))
    charges.abandon(payments_of(order))


def _confirm(change: Change) -> None:
    order = change.order
    order.status, order.expires = Order.Status.CONFIRMED, None
    documents.invoice(order, change.lines)
    change.note(_("The order is confirmed."))
    change.subject = _("Confirmed")
    staff.notify(
        _("New order %(number)s: %(total)s")
        % {"number": order.pk, "total": money.display(order.total)},
        "\n\n".join(
            [
                listing({line: line.quantity for line in change.lines}),
                "\n".join(order.postal_lines()),
                mail.absolute(f"/admin/orders/order/{order.pk}/change/"),
            ]
        ),
    )


def money_and_method(row: Transfer) -> dict[str, str]:
    return {"amount": money.display(row.amount), "how": row.label}
