"""A refund that undoes a "buy X, get Y": what is kept costs what it would have cost alone.

The difference is held back from the refund, and is paid out if the rest goes back too.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from django.utils.translation import gettext as _

from shop.core import money
from shop.core.errors import ShopError
from shop.core.money import Money
from shop.coupons.models import Coupon
from shop.orders.changes import Change, Units
from shop.orders.models import Order, OrderLine
from shop.pricing import discounts
from shop.pricing.services import charge

BUY_GET = Coupon.Kind.BUY_GET


class Tally:
    """What is held back of an order, as one lot of its units after another is refunded."""

    def __init__(self, order: Order, lines: Sequence[OrderLine]) -> None:
        self.order, self.held, self.products = order, order.held_back, order.deal_products
        self.lines = [line for line in lines if line.item.ships]
        self.gone: Counter[OrderLine] = Counter()

    def refund(self, units: Units, *, at_least: Money = 0) -> Money:
        """How much less these give back than they are worth. Below zero, how much more."""
        if not (self.products and units):
            return 0
        of_deals = [line for line in units if line.product_id in self.products]
        room = sum(line.worth(units[line], self.gone[line]) for line in of_deals) - at_least
        self.gone.update(units)
        was, self.held = self.held, min(self.underpaid(), self.held + max(0, room))
        return self.held - was

    def underpaid(self, replacements: Sequence[OrderLine] = ()) -> Money:
        """How much more the units that stay would cost alone."""
        order = self.order
        kept = [(x, self.gone[x]) for x in self.lines if x.standing > self.gone[x]]
        kept += [(line, 0) for line in replacements]
        items = [replace(line.item, quantity=line.standing - gone) for line, gone in kept]
        # Other discounts stay with what is kept, whatever their minimum spend.
        offers = [x if x.kind == BUY_GET else replace(x, minimum_spend=0) for x in order.terms]
        off, lack = discounts.apply(items, offers), 0
        for (line, gone), item, taken in zip(kept, items, off.per_item, strict=True):
            taxes = {line.stack: 1}, order.includes_tax, order.tax_relief
            lack += charge(item.subtotal, taken, *taxes).total
            lack -= line.share(item.quantity, gone).total
        # Each line can be a unit out by rounding, which is nobody's gain.
        return lack if lack > len(kept) else 0


def hold_back(change: Change, units: Units, *, at_least: Money = 0) -> Money:
    """Call it before these units are counted as gone, and give the result to `documents.credit`."""
    amount = Tally(change.order, change.lines).refund(units, at_least=at_least)
    change.order.held_back += amount
    explain(change, amount)
    return amount


def follow_prices(order: Order, lines: Sequence[OrderLine]) -> Money:
    """For an order that is priced again, cancelled units and all. Gives how much more is held."""
    products = order.deal_products
    room = sum(x.total - x.share(x.standing).total for x in lines if x.product_id in products)
    was, order.held_back = order.held_back, room and min(Tally(order, lines).underpaid(), room)
    return order.held_back - was


def require_intact(change: Change, going: Units, replacements: Sequence[OrderLine]) -> None:
    """A cheaper replacement keeps its rate of discount, which can leave the rest for too little."""
    tally = Tally(change.order, change.lines)
    if not any(line.product_id in tally.products for line in going):
        return
    before = tally.underpaid()
    tally.gone.update(going)
    if tally.underpaid(replacements) > before + len(replacements):
        why = _(
            "With a cheaper item, the order would no longer qualify for what %s took off. "
            "Choose one at the same price, or ask our staff."
        )
        raise ShopError("undoes_offer", why % _names(change.order), field="items")


def explain(change: Change, held_back: Money) -> None:
    names = {"amount": money.display(abs(held_back)), "offers": _names(change.order)}
    if held_back > 0:
        words = _(
            "What you keep no longer qualifies for %(offers)s, so the refund is %(amount)s less. "
            "You get that back if you return the rest."
        )
        change.note(words % names)
    elif held_back:
        change.note(_("The refund includes %(amount)s that we had kept for %(offers)s.") % names)


def _names(order: Order) -> str:
    return ", ".join(str(each) for each in order.terms if each.kind == BUY_GET)
