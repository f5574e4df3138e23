"""A return that undoes a "buy X, get Y": what is kept costs what it would have cost alone.

The difference is held back from the refund, and is paid out if the rest comes back too.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from django.utils.translation import gettext as _

from shop.core import money
from shop.core.money import Money
from shop.coupons.models import Coupon
from shop.orders.changes import Change, Units
from shop.orders.models import Order, OrderLine
from shop.pricing import discounts
from shop.pricing.services import charge
from shop.refunds.models import ReturnItem

BUY_GET = Coupon.Kind.BUY_GET


class Tally:
    """What is held back of an order, as one lot of its units after another is refunded."""

    def __init__(self, order: Order, lines: Sequence[OrderLine]) -> None:
        self.order, self.held = order, order.held_back
        self.lines = [line for line in lines if line.item.ships]
        self.gone: Counter[OrderLine] = Counter()
        # Other discounts stay with what is kept, whatever their minimum spend.
        self.offers = [x if x.kind == BUY_GET else replace(x, minimum_spend=0) for x in order.terms]
        deals = (each for each in self.offers if each.kind == BUY_GET)
        self.products = {pk for each in deals for pk in each.covers | each.gives}

    def refund(self, units: Units, *, may_hold: bool = True) -> Money:
        """How much less these give back than they are worth. Below zero, how much more."""
        if not (self.products and units):
            return 0
        of_deals = [line for line in units if line.product_id in self.products]
        room = sum(line.worth(units[line], self.gone[line]) for line in of_deals) if may_hold else 0
        self.gone.update(units)
        was, self.held = self.held, min(self._underpaid(), self.held + room)
        return self.held - was

    def _underpaid(self) -> Money:
        """How much more the units that stay would cost alone."""
        order = self.order
        kept = {x: count for x in self.lines if (count := x.standing - self.gone[x])}
        items = [replace(line.item, quantity=count) for line, count in kept.items()]
        off = discounts.apply(items, self.offers)
        alone = sum(
            charge(
                item.subtotal, taken, {line.stack: 1}, order.includes_tax, order.tax_relief
            ).total
            for line, item, taken in zip(kept, items, off.per_item, strict=True)
        )
        paid = sum(line.share(count, self.gone[line]).total for line, count in kept.items())
        # Each line can be a unit out by rounding, which is nobody's gain.
        return alone - paid if alone - paid > len(kept) else 0


def not_exchanged(counts: Iterable[tuple[ReturnItem, int]]) -> Units:
    """A replacement stands in for its unit, so an exchange undoes nothing."""
    units: Counter[OrderLine] = Counter()
    for item, count in counts:
        units[item.line] += 0 if item.replacement_id else count
    return +units


def hold_back(change: Change, units: Units, *, may_hold: bool = True) -> Money:
    """Call it before these units are counted as gone, and give the result to `documents.credit`."""
    amount = Tally(change.order, change.lines).refund(units, may_hold=may_hold)
    change.order.held_back += amount
    explain(change, amount)
    return amount


def explain(change: Change, held_back: Money) -> None:
    names = {
        "amount": money.display(abs(held_back)),
        "offers": ", ".join(str(each) for each in change.order.terms if each.kind == BUY_GET),
    }
    if held_back > 0:
        words = _(
            "What you keep no longer qualifies for %(offers)s, so the refund is %(amount)s less. "
            "You get that back if you return the rest."
        )
        change.note(words % names)
    elif held_back:
        change.note(_("The refund includes %(amount)s that we had kept for %(offers)s.") % names)
