"""The gift cards that an order buys. Their value is always what stands invoiced for their line.

So they are issued with the invoice, once the order is paid, and whatever credits the line takes
the value back.
"""

from collections import defaultdict
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet, Sum
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from shop.accounts import staff
from shop.core import money
from shop.core.errors import Invalid, ShopError
from shop.core.money import Money
from shop.core.site_url import absolute_url
from shop.deposits import services as deposits
from shop.giftcards import services as cards
from shop.giftcards.models import GiftCard, Move
from shop.orders import changes
from shop.orders.changes import Change
from shop.orders.models import DocumentLine, Event, Order, OrderLine
from shop.payments import charges
from shop.payments.gateways import Kind
from shop.payments.models import Dispute
from shop.payments.sources import Source
from shop.pricing.lines import Bill

#: Each is a row and an email.
MAX_IN_AN_ORDER = 100
Status = GiftCard.Status


@dataclass(frozen=True)
class Recipient:
    """With no email, the cards go to the buyer, to pass on."""

    email: str = ""
    name: str = ""
    message: str = ""


def require_sellable(bill: Bill, source: Source | None) -> None:
    if sum(item.quantity for item in bill.goods if item.gift_card) > MAX_IN_AN_ORDER:
        why = _("An order can have at most %s gift cards. Choose fewer.") % MAX_IN_AN_ORDER
        raise Invalid("too_many_gift_cards", why)
    if source and any(item.gift_card for item in bill.goods):
        require_paid_ahead(source)


def require_paid_ahead(source: Source) -> None:
    if source.gateway.kind == Kind.CASH_ON_DELIVERY:
        why = _("A gift card is sent once it is paid for. Choose another way to pay.")
        raise ShopError("payment_not_offered", why, field="payment")


def require_undisputed(change: Change, source: Source) -> None:
    """A card that such a deposit bought would be disabled at once."""
    is_at_risk = source.gateway.kind == Kind.DEPOSIT and standing(change.lines)
    if is_at_risk and deposits.unrecovered(change.order.customer_id).exists():
        raise _top_up_disputed()


def _top_up_disputed() -> ShopError:
    why = _(
        "Your bank has taken back a top-up, so your deposit can’t buy gift cards or be refunded "
        "for them. Our staff can help."
    )
    return ShopError("disputed", why)


def bought(order: Order) -> QuerySet[GiftCard]:
    return GiftCard.objects.filter(order=order.pk).order_by("pk")


def standing(lines: list[OrderLine]) -> Money:
    return sum(line.worth(line.standing) for line in lines if line.gift_card)


def any_spent(change: Change) -> bool:
    has_some = standing(change.lines)
    return bool(has_some) and any(each.balance < each.value for each in bought(change.order))


def is_complete(order: Order) -> bool:
    """Whether it was done with once its gift cards were emailed, and never had a parcel."""
    return order.status == Order.Status.DELIVERED and not any(x.shipped for x in order.lines.all())


def follow_invoice(change: Change, *, money_is_gone: bool = False) -> None:
    """Refuses to take back what was spent, unless the bank or the gateway has paid it out."""
    order, lines = change.order, [line for line in change.lines if line.gift_card]
    if not lines or order.status == Order.Status.UNPAID:
        return
    rows = DocumentLine.objects.filter(document__order=order, gift_card=True).order_by()
    invoiced = dict(rows.values_list("part").annotate(Sum("total")))
    if not bought(order).exists():
        _issue(change, [line for line in lines if invoiced.get(line.pk)])
    by_line = defaultdict(list)
    for card in bought(order):
        by_line[card.line].append(card)
    for line in (each for each in lines if by_line[each.pk]):
        excess = sum(card.value for card in by_line[line.pk]) - invoiced.get(line.pk, 0)
        if excess > 0:
            if change.actor.role == Event.Role.CUSTOMER and _is_paid_by_disputed_top_up(order):
                raise _top_up_disputed()
            _take_back(change, by_line[line.pk], excess, money_is_gone)
        elif not order.due:
            _give_back(change, by_line[line.pk], -excess, line.unit_price)
    is_waiting = order.status in (Order.Status.CONFIRMED, Order.Status.PREPARING)
    if is_waiting and not (change.to_ship or order.due):
        order.status = Order.Status.DELIVERED


def follow_disputes(order: Order) -> None:
    """Its cards are disabled from when the bank takes a payment back, until the shop wins."""
    if not order.gift_cards:
        return
    taken = Dispute.objects.filter(
        payment__in=charges.of(Order.PURPOSE, order.pk),
        status__in=(Dispute.Stage.OPEN, Dispute.Stage.LOST),
    )
    was, now = Status.ACTIVE, Status.DISPUTED
    if not (taken.exists() or _is_paid_by_disputed_top_up(order)):
        was, now = now, was
    cards.mark(list(bought(order).filter(status=was)), now)


@transaction.atomic
def follow_top_up(order_id: int) -> None:
    """A job, since a top-up's news holds the deposit's lock, which comes after the order's."""
    follow_disputes(changes.lock(order_id))


def _is_paid_by_disputed_top_up(order: Order) -> bool:
    paid = charges.of(Order.PURPOSE, order.pk).filter(gateway=Kind.DEPOSIT).last()
    short = paid and deposits.unrecovered(order.customer_id).filter(payment__lt=paid.pk)
    return bool(short)


def _issue(change: Change, lines: list[OrderLine]) -> None:
    order, to = change.order, Recipient(**change.order.gift_recipient or {})
    terms = {"email": to.email or order.email, "name": to.name, "message": to.message}
    terms["sender"] = order.billed_to.name if to.email else ""
    made = [
        GiftCard(value=line.unit_price, order=order.pk, line=line.pk, **terms)
        for line in lines
        for _unit in range(line.standing)
    ]
    if made:
        cards.issue_all(made, Move.Kind.SOLD, note=str(order))
        order.gift_cards = [*(order.gift_cards or ()), *(card.pk for card in made)]
        change.note(
            ngettext(
                "We have emailed the gift card to %s.",
                "We have emailed the gift cards to %s.",
                len(made),
            )
            % terms["email"]
        )
        follow_disputes(order)


def _take_back(change: Change, held: list[GiftCard], amount: Money, money_is_gone: bool) -> None:
    def unspent(card: GiftCard) -> Money:
        return min(card.balance, card.value)

    if (spent := amount - sum(map(unspent, held))) > 0 and not money_is_gone:
        why = _("%s of the gift card has been spent, and that can’t be refunded.")
        raise ShopError("gift_card_spent", why % money.display(spent))
    moves, note = [], str(change.order)
    for card in sorted(held, key=unspent, reverse=True):
        if part := min(unspent(card), amount):
            amount, card.value = amount - part, card.value - part
            moves.append(Move(card=card, kind=Move.Kind.TAKEN_BACK, amount=-part, note=note))
            names = {"amount": money.display(part), "card": card}
            change.note(_("%(amount)s comes off: %(card)s.") % names)
    cards.post_all(moves)
    for card in held:
        if part := min(card.value, amount):
            amount, card.value, card.lost = amount - part, card.value - part, card.lost + part
            card.save()
            _report_loss(change, card, part)


def _report_loss(change: Change, card: GiftCard, amount: Money) -> None:
    # Or a refund of what it bought could be spent again.
    if card.is_active:
        cards.mark([card], Status.DISABLED)
    said = _(
        "%(card)s is disabled. %(amount)s of it was spent before its buyer got the money back."
    )
    said %= {"card": card, "amount": money.display(amount)}
    change.staff_notes.append(said)
    page = absolute_url(f"/admin/giftcards/giftcard/{card.pk}/change/")
    staff.notify(_("A refunded gift card was already spent"), f"{said}\n\n{page}")


def _give_back(change: Change, held: list[GiftCard], amount: Money, price: Money) -> None:
    """As when a bank reverses a lost dispute. What was spent is no longer a loss."""
    for card in held:
        part = min(card.lost, amount)
        amount, card.value, card.lost = amount - part, card.value + part, card.lost - part
        if part:
            card.save()
    for card in held:
        if part := min(price - card.value, amount):
            amount, card.value = amount - part, card.value + part
            cards.post(card, part, Move.Kind.SOLD, str(change.order))
