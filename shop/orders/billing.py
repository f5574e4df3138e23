"""Writing a bill onto an order."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from decimal import Decimal
from itertools import groupby

from shop.core import money
from shop.core.money import Money
from shop.orders.models import Order, OrderLine
from shop.pricing.lines import Bill, Item
from shop.pricing.services import charge


def write_totals(order: Order, bill: Bill) -> None:
    assert bill.rate, "An order is priced with a destination."
    delivery = bill.delivery
    standard = charge(bill.rates[0].price, delivery.discount, delivery.tax_rate, bill.includes_tax)
    order.savings = {code: saved for code, saved in bill.savings.items() if saved}
    order.includes_tax = bill.includes_tax
    order.shipping_method, order.shipping_name = bill.rate.id, bill.rate.name
    order.shipping, order.shipping_total = bill.shipping, delivery.total
    order.shipping_tax_rate, order.shipping_tax = delivery.tax_rate, delivery.tax
    order.standard_shipping_total = standard.total
    order.subtotal, order.discount = bill.subtotal, bill.discount
    order.tax, order.total = bill.tax, bill.total


def lines_of(order: Order, bill: Bill) -> list[OrderLine]:
    return [OrderLine(order=order, **asdict(item), **asdict(cost)) for item, cost in bill.lines]


def items_of(lines: Sequence[OrderLine]) -> list[Item]:
    """What to price. Lines that swaps split at one price are one item, so they round as before."""
    return [
        replace(group[0].item, quantity=sum(line.quantity for line in group))
        for group in _groups(lines)
    ]


def tax_rates_of(lines: Sequence[OrderLine]) -> list[Decimal]:
    """For their `items_of`, as they were sold."""
    return [group[0].tax_rate for group in _groups(lines)]


def write_lines(lines: Sequence[OrderLine], bill: Bill) -> None:
    """Share out the bill for their `items_of`."""
    for group, (_item, cost) in zip(_groups(lines), bill.lines, strict=True):
        discounts = money.share(cost.discount, [line.quantity for line in group])
        amounts = [line.item.subtotal - off for line, off in zip(group, discounts, strict=True)]
        taxes = money.share(cost.tax, amounts)
        for line, discount, amount, tax in zip(group, discounts, amounts, taxes, strict=True):
            line.discount, line.tax_rate, line.tax = discount, cost.tax_rate, tax
            line.total = amount if bill.includes_tax else amount + tax


def _groups(lines: Sequence[OrderLine]) -> list[list[OrderLine]]:
    def key(line: OrderLine) -> tuple[int, Money]:
        return line.split_from or line.pk, line.unit_price

    return [list(group) for _key, group in groupby(sorted(lines, key=key), key)]
