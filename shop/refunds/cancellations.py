"""Cancelling an order, or refunding part of it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from shop.core import money
from shop.core.errors import Invalid, ShopError
from shop.core.money import Money
from shop.orders import amendments, closing, deliveries, documents, funds, gift_cards, lost_offers
from shop.orders.amendments import require_unshipped
from shop.orders.changes import Change, listing
from shop.orders.models import Event, Order, OrderLine
from shop.payments import charges
from shop.payments.sources import Source
from shop.refunds import notices


@dataclass(frozen=True)
class Credit:
    """What staff give back: units by line id, the delivery, and any further amount."""

    lines: Mapping[int, int] = field(default_factory=dict)
    delivery: bool = False
    amount: Money = 0
    #: None puts back the units that have not shipped, which never left the shelf.
    restock: bool | None = None
    reason: str = ""
    #: By line id, how many of the units in `lines` are shipped ones. Needed if that is in doubt.
    shipped: Mapping[int, int] = field(default_factory=dict)
    #: The id of the line that `amount` makes up for, which then gives back only the rest.
    amount_for: int | None = None


def cancel(change: Change, reason: str = "", refund_to: Source | None = None) -> None:
    """A customer can cancel until preparation starts, and staff until something ships."""
    order = change.order
    (require_cancellable if change.actor.is_staff else funds.require_open)(order)
    order.cancel_reason = reason
    items = listing({line: line.cancellable for line in change.lines if line.cancellable})
    done = _("We are sorry, but we have cancelled your order.")
    if change.actor.role == Event.Role.CUSTOMER:
        done = _("We have cancelled your order, as you asked.")
    change.note(_("Cancelled: %s.") % (items or order), _("%s is cancelled") % order, mailed=done)
    notices.note_reason(change, reason)
    closing.close(change, Order.Status.CANCELLED, refund_to)


def cancel_items(
    change: Change, quantities: Mapping[int, int], reason: str = "", refund_to: Source | None = None
) -> None:
    """Cancel some units, by line id. The rest is priced as if they had never been ordered."""
    amendments.edit(change, quantities, {}, refund_to)
    notices.note_reason(change, reason)
    if change.order.is_closed:
        change.order.cancel_reason = reason


def refund(change: Change, credit: Credit, refund_to: Source | None = None) -> None:
    """Refund without waiting for a return. Refunded units that have not shipped never will."""
    order = change.order
    require_refundable(order)
    units = change.units(credit.lines)
    if credit.amount < 0 or not (units or credit.delivery or credit.amount):
        raise Invalid("required", _("Say what to refund: items, the delivery or an amount."))
    faulty = None if credit.amount_for is None else change.line(credit.amount_for)
    if faulty and not credit.amount:
        raise Invalid("required", _("Say how much to refund for %s.") % faulty, field="amount")
    shipped = {
        line: _shipped_among(line, quantity, credit.shipped.get(line.pk))
        for line, quantity in units.items()
    }
    goods = {line: quantity for line, quantity in units.items() if line.item.ships}
    unshipped = +Counter({line: goods[line] - shipped[line] for line in goods})
    shelved = unshipped if credit.restock is None else goods if credit.restock else {}
    closing.restock(change, shelved)
    delivery = order.shipping_total if credit.delivery else 0
    amount = documents.credit(
        order,
        credit.reason,
        units,
        delivery=delivery,
        goodwill=credit.amount,
        goodwill_for=faulty,
        unshipped=[line for line in units if not shipped[line]],
        held_back=lost_offers.hold_back(change, goods),
    )
    if not (amount or units):
        raise ShopError("over_refund", _("Nothing of the delivery is left to refund."))
    for line, quantity in units.items():
        line.cancelled += quantity - shipped[line]
        line.returned += shipped[line]
    change.save_counts()
    what = ", ".join(filter(None, [listing(units), order.shipping_name if credit.delivery else ""]))
    credited = _("Credited %s") % money.display(amount)
    words = _("We have taken %(amount)s off your order.")
    if what:
        words = _("We have taken %(amount)s off your order, for %(items)s.")
    words %= {"amount": money.display(amount), "items": what}
    change.note(f"{credited}: {what}." if what else f"{credited}.", _("Your refund"), mailed=words)
    if faulty:
        change.note(
            _("%(amount)s of it is for %(item)s, and comes off any later refund of that item.")
            % {"amount": money.display(credit.amount), "item": faulty}
        )
    if unshipped:
        change.note(_("We will not send: %s.") % listing(unshipped))
    notices.note_restocked(change, shelved)
    notices.note_reason(change, credit.reason)
    if all(line.cancelled == line.quantity for line in change.goods):
        change.note(_("Nothing is left to ship, so the order is cancelled."))
        order.cancel_reason = credit.reason
        closing.close(change, Order.Status.CANCELLED, refund_to)
        return
    closing.drop_delivery(change, credit.reason)
    deliveries.update_status(change)
    charges.abandon(funds.payments_of(order))
    funds.balance(change, refund_to)


def require_cancellable(order: Order) -> None:
    """By staff."""
    if not gift_cards.is_complete(order):
        require_unshipped(order)


def require_refundable(order: Order) -> None:
    if order.is_closed or order.status == Order.Status.UNPAID:
        raise ShopError("not_refundable", _("Only a paid order that is not closed is refunded."))


def _shipped_among(line: OrderLine, quantity: int, chosen: int | None) -> int:
    """How many of the units to refund are shipped ones. It is never a guess."""
    names = {"item": line, "shipped": line.kept, "unshipped": line.cancellable}
    possible = range(max(quantity - line.cancellable, 0), min(quantity, line.kept) + 1)
    if not possible:
        left = names | {"count": line.cancellable + line.kept}
        raise ShopError("over_refund", _("Only %(count)s of %(item)s left to refund.") % left)
    if chosen is None and len(possible) == 1:
        return possible[0]
    has = _("Of %(item)s, you can refund %(shipped)s shipped and %(unshipped)s unshipped.") % names
    if chosen is None:
        raise Invalid("shipped_or_not", f"{has} {_('Say which you mean.')}", field="items")
    if chosen not in possible:
        raise ShopError("over_refund", has)
    return chosen
