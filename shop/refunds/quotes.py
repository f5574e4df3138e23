"""What open requests will give back, which depends on what has gone back since they were made."""

from collections import Counter
from collections.abc import Iterable

from django.utils.translation import gettext as _

from shop.core import money
from shop.core.money import Money
from shop.orders import gift_cards, lost_offers
from shop.orders.changes import Change
from shop.orders.models import Order, OrderLine
from shop.refunds.exchanges import Exchange, not_exchanged
from shop.refunds.models import Return


def update(change: Change, new: Return | None = None) -> dict[Return, Money]:
    """Store and give each open request's `refund`, as if they were settled oldest first."""
    order = change.order
    requests = order.returns.filter(status__in=Return.OPEN).order_by("pk")
    room, quoted = max(0, order.owed - gift_cards.standing(change.lines)), {}
    ahead: Counter[OrderLine] = Counter()
    tally = lost_offers.Tally(order, change.lines)
    for request in requests.prefetch_related("items__replacement__product"):
        amount = beyond_goods(order, change.lines) if request.kind == Return.Kind.WITHDRAWAL else 0
        for item in request.items.all():
            line = item.line = change.line(item.line_id)
            units = item.quantity - item.settled
            exchange = Exchange.of(item, units, ahead[line])
            amount += line.worth(units, ahead[line]) - (exchange.worth if exchange else 0)
            ahead[line] += units
        awaited = ((item, item.quantity - item.settled) for item in request.items.all())
        held_back = tally.refund(not_exchanged(awaited))
        if request == new:
            lost_offers.explain(change, held_back)
        amount = min(amount - held_back, room)
        room -= max(amount, 0)
        request.refund = request.refunded + amount
        request.save(update_fields=["refund"])
        quoted[request] = request.refund
    return quoted


def beyond_goods(order: Order, lines: Iterable[OrderLine]) -> Money:
    """What a withdrawal gives back that a return does not: standard delivery, and the fees."""
    fees = sum(line.worth(line.standing) for line in lines if line.fee)
    return order.standard_shipping_total + fees


def already_refunded(order: Order, lines: Iterable[OrderLine]) -> list[str]:
    """Sentences on what has gone back: for these lines themselves, and on the whole order."""
    tied = {line: line.allowance for line in lines if line.allowance}
    sentences = [
        _("Already refunded for %(item)s: %(amount)s.")
        % {"item": line, "amount": money.display(amount)}
        for line, amount in tied.items()
    ]
    if (in_all := order.credited - order.waived) > sum(tied.values()):
        sentences.append(_("Already refunded on this order, in all: %s.") % money.display(in_all))
    return sentences
