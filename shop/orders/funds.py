"""An order's money. One rule covers every case: an order never holds more than is owed on it.

A return, a cheaper swap, a new payment method and money that comes late all leave too much held,
and `balance` gives the excess back.
"""

from collections.abc import Callable, Iterable
from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.timesince import timeuntil
from django.utils.translation import gettext as _

from shop.accounts import staff
from shop.accounts.shopper import Shopper
from shop.core import money, preview_etag
from shop.core.errors import ShopError
from shop.core.money import Money
from shop.core.site_url import absolute_url
from shop.orders import access, changes, documents, gift_cards, signals
from shop.orders.changes import Actor, Change, listing
from shop.orders.models import Event, Order
from shop.payments import cash, charges, disputes, refunds, sources, transfer
from shop.payments.gateways import Kind
from shop.payments.models import Payment, Refund, Status, Transfer
from shop.payments.sources import Source

PURPOSE = Order.PURPOSE
#: Enough for any honest customer, and too few to try stolen cards with.
MAX_PAYMENTS = 20
BANK = Source(transfer.TransferGateway())


def payments_of(order: Order) -> QuerySet[Payment]:
    return charges.of(PURPOSE, order.pk)


def collect_due(change: Change, source: Source) -> None:
    """Have what is due paid this way. The caller then calls `balance`."""
    order = change.order
    require_usable(order, source)
    if source.gateway.kind == Kind.CASH_ON_DELIVERY:
        source.gateway.check(order.due)
        order.on_delivery, change.by_link = True, False
    elif is_too_little(order, source, order.due):
        waive(change)
    else:
        collect(change, source, order.due)


def collect(change: Change, source: Source, amount: Money, *, replaces: bool = False) -> Payment:
    """Start a payment. The caller then calls `balance`."""
    order, request = change.order, _request(change)
    require_usable(order, source)
    gift_cards.require_undisputed(change, source)
    payment = charges.start(request, source, amount, replaces=replaces)
    if payment.status == Status.SUCCEEDED:
        note_paid(change, payment)
        return payment
    if instructions := transfer.instructions(payment):
        change.note(instructions, _("How to pay"))
    else:
        names, change.is_paying_online = money_and_method(payment), True
        awaited = _("We are waiting for your payment of %(amount)s (%(how)s).") % names
        change.note(_("%(amount)s is to be paid (%(how)s).") % names, mailed=awaited)
    if order.expires or order.status == Order.Status.UNPAID:
        # Trying again buys time, but a customer cannot hold the stock for ever.
        limit = order.created + settings.SHOP_TRANSFER_WINDOW + settings.SHOP_PAYMENT_WINDOW
        wanted = payment.expires if request.off_session else min(payment.expires, limit)
        order.expires = max(wanted, order.expires or wanted)
    if order.status == Order.Status.UNPAID and BANK.made(payment) and _is_first(payment):
        _tell_staff(change, _("New order %(number)s: %(total)s, to be paid by bank transfer"))
    return payment


def balance(
    change: Change, to: Source | None = None, turn: Callable[[Payment], tuple] = lambda _: ()
) -> None:
    """Refund what is held beyond what is owed, and confirm an order that can now ship.

    Payments go back oldest first, unless `turn` ranks them otherwise.
    """
    order = change.order
    kept = dict(refunds.holdings(payments_of(order)))
    holdings = sorted(kept.items(), key=lambda each: turn(each[0]))
    held = sum(kept.values())
    order.held = min(held, order.owed)
    for refund in refunds.split(holdings, held - order.held, to):
        refunds.start(refund)
        kept[refund.payment] -= refund.amount
        if refund.status == Status.SUCCEEDED:
            note_refunded(change, refund)
            change.announce(signals.order_refunded, refund=refund)
        else:
            names = money_and_method(refund)
            promise = _("We are refunding you %(amount)s (%(how)s).") % names
            step = _("We will refund %(amount)s (%(how)s).") % names
            change.note(step, _("Your refund"), mailed=promise)
        note_delay(change, refund)
    if order.status == Order.Status.UNPAID and (order.on_delivery or not order.due):
        _confirm(change, kept.items())
    gift_cards.follow_invoice(change)
    if order.on_delivery and order.held and not order.cash_to_collect:
        end_on_delivery(change)
    elif (words := cash_in_words(order)) and words not in change.steps:
        change.note(words)


def settle_difference(change: Change, source: Source | None) -> None:
    """After a change of price, refund to `source` or charge it: by default, as was paid before."""
    order = change.order
    require_none_clearing(order)
    charges.abandon(payments_of(order))
    if order.on_delivery:
        change.by_link = False
        balance(change, source)
        return
    payer = None if change.by_link else source or usual_source(order)
    if order.due > 0 and payer:
        collect_due(change, payer)
    elif order.due > 0 and change.actor.is_staff:
        ask_by_link(change)
    balance(change, source)
    if change.actor.is_staff and order.status != Order.Status.UNPAID:
        order.expires = None  # the customer has yet to hear of this amount, so the time starts anew
    if order.due and not order.expires:
        note_deadline(change, time_to_pay(change))


def ask_by_link(change: Change) -> None:
    """Email the customer a link to pay. An unpaid order's items wait as long as for a transfer."""
    order, now = change.order, timezone.now()
    require_due(order)
    change.by_link = True
    due = money.display(order.due)
    step = _("Please pay %s through the link in our email.") % due
    change.note(step, mailed=_("Please pay %s through the link below.") % due)
    change.subject = change.subject or _("Still to pay")
    if order.status == Order.Status.UNPAID:
        order.expires = max(now + settings.SHOP_TRANSFER_WINDOW, order.expires or now)
        wait = timeuntil(now + settings.SHOP_TRANSFER_WINDOW, now)
        change.note(_("We hold the items for %s.") % wait)
    if not sources.offered(None):
        change.staff_notes.append(_("The shop has no way to pay, so the link cannot be used yet."))


def asked_for(order: Order) -> str:
    """A fingerprint of what the page of a link to pay shows."""
    items = [(str(line), line.standing) for line in order.lines.all()]
    return preview_etag.fingerprint([order.due, items, order.postal()])


def pay_by_link(order_id: int, payer: Shopper, source: Source, agreed: str | None) -> None:
    """`agreed` is the `asked_for` that the payer saw."""
    # Whoever is signed in need not be the order's customer.
    with changes.changing(order_id, Actor(Event.Role.CUSTOMER, network=payer.network)) as change:
        require_due(change.order)
        preview_etag.require(agreed, asked_for(change.order))
        change.by_link = True
        pay(change, source)


def mark_paid(change: Change, paid_by: str) -> None:
    """Record that all that is due came some other way. Staff send any refund of it by hand."""
    order = change.order
    require_due(order)
    take_by_hand(change, order.due, paid_by)
    balance(change)


def take_by_hand(change: Change, amount: Money, paid_by: str) -> None:
    """The caller then calls `balance`."""
    charges.abandon(payments_of(change.order))
    note_paid(change, charges.record_by_hand(_request(change), amount, paid_by, change.actor.user))
    change.subject = _("Payment received")


def hand_over(change: Change) -> None:
    """A parcel leaves. If the order is paid on delivery, it collects all that is due."""
    order = change.order
    if order.cash_to_collect:
        require_none_clearing(order)
        charges.abandon(payments_of(order))
        change.note(cash_in_words(order))
        order.cash_awaited = order.cash_to_collect


def end_on_delivery(change: Change) -> None:
    change.order.on_delivery, change.order.cash_awaited = False, 0
    change.announce(signals.order_paid)


def cash_label(order: Order) -> str:
    return cash.label(is_pickup=bool(order.pickup))


def cash_in_words(order: Order) -> str:
    """For the customer, who may have paid the carrier days before the shop hears of it."""
    if not order.cash_to_collect:
        return ""
    names = {"amount": money.display(order.cash_to_collect)}
    if (back := order.cash_awaited - order.due) > 0:
        words = _("Once the %(amount)s paid on delivery reaches us, we refund %(back)s.")
        return words % (names | {"back": money.display(back)})
    if order.cash_awaited and order.status == Order.Status.DELIVERED:
        return _("If you have paid the %(amount)s, you need do nothing more.") % names
    if order.pickup:
        return _("Please pay %(amount)s when you collect the order.") % names
    return _("Please have %(amount)s ready, to pay on delivery.") % names


def note_deadline(change: Change, time: timedelta) -> None:
    if change.order.as_paid:
        step = _("Please pay within %s, or the change is undone.")
    else:
        step = _("Please pay within %s, or we cancel and refund what is not fully paid for.")
    now = timezone.now()
    change.note(step % timeuntil(now + time, now))


def time_to_pay(change: Change) -> timedelta:
    """For a difference. A customer who is away when it arises has as long as for a transfer."""
    awaited = payments_of(change.order).filter(status=Status.PENDING, off_session=False).last()
    source = awaited and sources.again(awaited.gateway, None)
    return (source or BANK).gateway.window


def is_too_little(order: Order, source: Source, amount: Money) -> bool:
    """Whether this is a difference that the shop absorbs, as it cannot be charged that way."""
    return _has_paid(order) and amount < source.gateway.minimum


def waive(change: Change) -> None:
    """Do without what is still due. The invoice stands, and a credit note takes this off it."""
    order, amount = change.order, change.order.due
    change.note(
        _("The remaining %s is too little to charge, so it is on us.") % money.display(amount)
    )
    if order.status == Order.Status.UNPAID:
        _confirm(change, refunds.holdings(payments_of(order)))
    documents.credit(order, _("Too little to charge"), {}, goodwill=amount)
    order.waived += amount
    gift_cards.follow_invoice(change)


def note_failed(change: Change, payment: Payment) -> None:
    order = change.order
    # The gateway's own minimum can be above the published one, as the shop's account decides it.
    if payment.too_small and _has_paid(order) and payment.amount == order.due:
        waive(change)
        change.subject = _("Nothing more to pay")
    else:
        failed = _("Your payment of %(amount)s (%(how)s) failed.") % money_and_method(payment)
        sorry = _("Your payment of %(amount)s (%(how)s) did not go through.")
        sorry = f"{sorry % money_and_method(payment)} {payment.failure}".strip()
        change.note(f"{failed} {payment.failure}".strip(), _("Payment failed"), mailed=sorry)
        change.email = "order_payment_failed"


def usual_source(order: Order) -> Source | None:
    """How the customer last chose to pay, if that can be done again."""
    tried = payments_of(order).select_related("method")
    if order.status != Order.Status.UNPAID:
        tried = tried.filter(status=Status.SUCCEEDED)
    last = tried.last()
    source = sources.again(last.gateway, last.method) if last else None
    return source if source and source.gateway.is_offered() else None


def pay(change: Change, source: Source) -> None:
    """Pay what is due, in place of any payment that is still awaited."""
    require_due(change.order)
    make_way(change.order)
    collect_due(change, source)
    balance(change)


def note_delay(change: Change, refund: Refund) -> None:
    """Say what a refund waits for, if that is more than the bank's usual time."""
    if refund.is_held:
        change.note(_("It waits until your bank has decided the dispute about this payment."))
    elif refund.gateway == BANK.gateway.name and not refund.payment.refund_account:
        change.note(_("To send it we need your bank account. Please give it on the order's page."))


def require_undisputed(order: Order) -> None:
    if disputes.undecided_among(payments_of(order)).exists():
        raise ShopError("disputed", _("The payment is disputed. Send nothing until it is decided."))


def note_paid(change: Change, payment: Payment) -> None:
    names = money_and_method(payment)
    thanks = _("We have received your payment of %(amount)s (%(how)s).") % names
    change.note(_("Payment of %(amount)s (%(how)s).") % names, mailed=thanks)


def note_refunded(change: Change, refund: Refund) -> None:
    names = money_and_method(refund)
    done = _("We have refunded you %(amount)s (%(how)s).") % names
    change.note(_("Refund of %(amount)s (%(how)s).") % names, _("Your refund"), mailed=done)


def require_due(order: Order) -> None:
    if not order.due:
        raise ShopError("nothing_due", _("There is nothing to pay on this order."))
    if order.cash_awaited:
        raise ShopError("on_delivery", _("It has shipped, and is paid on delivery."))
    require_none_clearing(order)


def require_none_clearing(order: Order) -> None:
    """Such a payment cannot be stopped, so asking for another would take the money twice."""
    if charges.clearing(payments_of(order)).exists():
        why = _("A payment for this order is under way. Wait for it, or cancel the order.")
        raise ShopError("payment_clearing", why)


def require_usable(order: Order, source: Source) -> None:
    if source.gateway.kind == Kind.CASH_ON_DELIVERY and gift_cards.standing(order.goods):
        gift_cards.require_paid_ahead(source)
    if source.gateway.kind == Kind.CASH_ON_DELIVERY and order.status != Order.Status.UNPAID:
        why = _("Paying on delivery is chosen before an order is confirmed. Choose another way.")
        raise ShopError("payment_not_offered", why, field="payment")


def require_open(order: Order) -> None:
    if order.is_closed:
        raise ShopError("order_closed", _("This order is closed. Place a new one."))
    if not order.is_open_to_change:
        raise ShopError(
            "too_late",
            _("Preparation has started, so it cannot be changed. Withdraw, or return the items."),
        )


def _request(change: Change) -> charges.PaymentRequest:
    order, is_away = change.order, change.actor.role != Event.Role.CUSTOMER
    page = access.pay_path(order) if change.by_link else order.get_absolute_url()
    return charges.PaymentRequest(
        PURPOSE, order.pk, order.customer_id, order.email, str(order), page, is_away
    )


def _has_paid(order: Order) -> bool:
    return bool(order.held) or not (order.status == Order.Status.UNPAID or order.on_delivery)


def _is_first(payment: Payment) -> bool:
    earlier = charges.of(PURPOSE, payment.subject).filter(pk__lt=payment.pk)
    return not earlier.filter(gateway=payment.gateway).exists()


def make_way(order: Order) -> None:
    require_none_clearing(order)
    if payments_of(order).count() >= MAX_PAYMENTS:
        raise ShopError("too_many_payments", _("That was too many tries. Ask staff for help."))
    charges.abandon(payments_of(order))


def _confirm(change: Change, holdings: Iterable[refunds.Holding]) -> None:
    order = change.order
    order.status, order.expires = Order.Status.CONFIRMED, None
    documents.invoice(order, change.lines, [payment for payment, left in holdings if left])
    next_up = _("We will now get it ready, and write again when it is on its way.")
    if order.is_pickup:
        next_up = _("We will now get it ready, and write again when you can collect it.")
    change.note(_("The order is confirmed."), mailed=next_up if change.to_ship else "")
    change.subject = _("%s is confirmed") % order
    if order.on_delivery:
        at_door = _("New order %(number)s: %(total)s, to be paid on delivery")
        at_counter = _("New order %(number)s: %(total)s, to be paid at pick-up")
        _tell_staff(change, at_counter if order.is_pickup else at_door)
        return
    change.announce(signals.order_paid)
    # Staff who mark a transfer as paid heard of its order when it was placed.
    if not change.actor.is_staff:
        _tell_staff(change, _("New order %(number)s: %(total)s"))


def _tell_staff(change: Change, subject: str) -> None:
    order = change.order
    where = "\n".join(order.postal_lines())
    if place := order.collected_at:
        where = _("%(name)s collects it from %(place)s.")
        where %= {"name": order.name, "place": place.address}
    staff.notify(
        subject % {"number": order.pk, "total": money.display(order.total)},
        "\n\n".join(
            [
                listing({line: line.quantity for line in change.lines}),
                where,
                absolute_url(f"/admin/orders/order/{order.pk}/change/"),
            ]
        ),
    )


def money_and_method(row: Transfer) -> dict[str, str]:
    return {"amount": money.display(row.amount), "how": row.label}
