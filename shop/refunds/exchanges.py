"""What a replacement costs. An exchange moves the order's sums only by the difference."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace

from django.utils.translation import gettext as _

from shop.core import money
from shop.core.money import Money
from shop.coupons.models import Coupon
from shop.orders import documents, lost_offers
from shop.orders.changes import Change, Units, listing, summed
from shop.orders.models import Order, OrderLine
from shop.payments.sources import Source
from shop.pricing.lines import Charge, Item
from shop.pricing.services import charge
from shop.pricing.tax import parts
from shop.refunds.models import ReturnItem


@dataclass(frozen=True)
class Exchange:
    """Units of the `old` line, what they were `sold` for, and the unsaved line in their place."""

    old: OrderLine
    sold: Charge
    new: OrderLine

    @classmethod
    def of(cls, wanted: ReturnItem, units: int, after: int) -> "Exchange | None":
        """For the line's next `units`, once `after` others have gone. None for a plain return."""
        if not units or wanted.replacement is None or wanted.replacement_price is None:
            return None
        old = wanted.line
        item = replace(Item.of(wanted.replacement, units), unit_price=wanted.replacement_price)
        item = replace(item, gift_card=old.gift_card)
        sold = old.share(units, after)
        cost = _cost(old, sold, item)
        cost = replace(cost, taxes=parts.fit(sold.taxes, cost.total - cost.tax, cost.tax))
        new = OrderLine(
            order=old.order, replaces=old, trade_in=sold.total, **asdict(item), **asdict(cost)
        )
        new.allowance = min(old.allowance_on(units, after), new.total)
        return cls(old, sold, new)

    @property
    def worth(self) -> Money:
        """What the customer is charged for the replacement, before the old units are credited."""
        return self.new.worth(self.new.quantity)


def not_exchanged(counts: Iterable[tuple[ReturnItem, int]]) -> Units:
    """A replacement stands in for its unit, so an exchange undoes no offer."""
    return +summed((item.line, count) for item, count in counts if not item.replacement_id)


def require_offers_intact(change: Change, items: Sequence[ReturnItem]) -> None:
    wanted = [each for item in items if (each := Exchange.of(item, item.quantity, 0))]
    if any(each.new.unit_price < each.old.unit_price for each in wanted):
        going = summed((each.old, each.new.quantity) for each in wanted)
        lost_offers.require_intact(change, going, [each.new for each in wanted])


def add_replacements(change: Change, exchanges: Sequence[Exchange], payer: Source | None) -> None:
    """Put them on the order, and invoice them. The caller then credits the old units."""
    if not exchanges:
        return
    order = change.order
    added = OrderLine.objects.bulk_create(each.new for each in exchanges)
    change.lines += added
    for each in exchanges:
        each.old.exchanged += each.new.quantity
        order.subtotal += each.new.subtotal
        _add_discount(order, each.new.discount - each.sold.discount)
        order.tax += each.new.tax - each.sold.tax
        order.total += each.new.total - each.sold.total
        if order.taxes:
            taxes = parts.added([*order.taxes, *each.new.taxes, *parts.negated(each.sold.taxes)])
            order.taxes = parts.fit(taxes, order.total - order.tax, order.tax)
        # The old units have left the total, so their credit is no refund.
        order.credited += each.new.allowance - each.sold.total
    is_dearer = sum(each.new.total - each.sold.total for each in exchanges) > 0
    documents.invoice_added(order, added, payer if is_dearer else None)
    change.note(_("We will send: %s.") % listing({line: line.quantity for line in added}))


def _cost(old: OrderLine, sold: Charge, item: Item) -> Charge:
    """An even exchange costs nothing. The discount shrinks with a lower price, so that an exchange
    cannot turn a coupon into cash, and stays as it is with a higher one."""
    includes_tax, rate = old.order.includes_tax, old.tax_rate
    if (rise := (item.unit_price - old.unit_price) * item.quantity) >= 0:
        extra = charge(rise, 0, {old.stack: 1}, includes_tax, old.order.tax_relief)
        return replace(sold, tax=sold.tax + extra.tax, total=sold.total + extra.total)
    total = money.portion(sold.total, item.unit_price, old.unit_price)
    if old.has_tax_deducted:
        return Charge(money.portion(sold.discount, item.unit_price, old.unit_price), total=total)
    tax = parts.on(total, old.stack, included=True).tax if rate else 0
    if includes_tax:
        return Charge(item.subtotal - total, rate, tax, total)
    # A rounding unit is tax, never a negative discount, nor one that no coupon gave.
    discount = min(max(0, item.subtotal - total + tax), sold.discount)
    return Charge(discount, rate, total - item.subtotal + discount, total)


def _add_discount(order: Order, discount: Money) -> None:
    """Count it under the coupons on goods, in proportion."""
    on_goods = [each["code"] for each in order.offers if each["kind"] != Coupon.Kind.FREE_SHIPPING]
    saved = {code: order.savings[code] for code in on_goods if code in order.savings}
    for code, part in zip(saved, money.share(discount, list(saved.values())), strict=True):
        order.savings[code] += part
    order.discount += discount
