"""What a replacement costs."""

from dataclasses import asdict

from shop.core import money
from shop.core.money import Money
from shop.orders.models import OrderLine
from shop.pricing.lines import Item
from shop.pricing.services import charge


def replacement_line(line: OrderLine, item: Item, worth: Money) -> OrderLine:
    """The order line for `item`, sent in place of units of `line` for which `worth` was paid.

    An even exchange costs nothing. The discount shrinks with a lower price, so that an exchange
    cannot turn a coupon into cash, and stays as it is with a higher one.
    """
    order = line.order
    rise = (item.unit_price - line.unit_price) * item.quantity
    if rise >= 0:
        total = worth + charge(rise, 0, line.tax_rate, order.includes_tax).total
    else:
        total = money.portion(worth, item.unit_price, line.unit_price)
    tax = charge(total, 0, line.tax_rate, includes_tax=True).tax
    if not order.includes_tax:
        # A rounding unit is tax, never a negative discount, nor one that no coupon gave.
        tax = max(tax if line.discount else 0, total - item.subtotal)
    discount = item.subtotal - (total if order.includes_tax else total - tax)
    return OrderLine(
        order=order, **asdict(item), discount=discount, tax_rate=line.tax_rate, tax=tax, total=total
    )
