"""Writing a bill onto an order."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import groupby

from shop.core import money
from shop.core.money import Money
from shop.orders.models import Order, OrderLine
from shop.pricing.lines import Bill, Item, Rate
from shop.pricing.tax import parts
from shop.pricing.tax.parts import Taxation


def write_totals(order: Order, bill: Bill) -> None:
    assert bill.rate, "An order is priced with a destination."
    delivery = bill.delivery
    order.savings = {code: saved for code, saved in bill.savings.items() if saved}
    order.includes_tax, order.tax_relief = bill.includes_tax, bill.tax_relief
    order.shipping_method, order.shipping_name = bill.rate.id, bill.rate.name
    _write_delivery(order, bill.rate)
    order.shipping, order.shipping_total = bill.shipping, delivery.total
    order.shipping_tax_rate, order.shipping_tax = delivery.tax_rate, delivery.tax
    order.shipping_taxes = delivery.taxes
    order.shipping_taxed_as_goods = bill.shipping_taxed_as_goods
    order.standard_shipping_total = bill.standard_delivery.total
    order.subtotal, order.discount = bill.subtotal, bill.discount
    order.tax, order.taxes, order.total = bill.tax, bill.taxes, bill.total


def _write_delivery(order: Order, rate: Rate) -> None:
    days = rate.days and list(rate.days)
    if days != order.shipping_days:
        order.shipping_days, order.days_count_from = days, None
    order.pickup = rate.pickup and asdict(rate.pickup)


def lines_of(order: Order, bill: Bill) -> list[OrderLine]:
    return [OrderLine(order=order, **asdict(item), **asdict(cost)) for item, cost in bill.lines]


def items_of(lines: Sequence[OrderLine]) -> list[Item]:
    """What to price. Lines that swaps split at one price are one item, so they round as before."""
    return [
        replace(group[0].item, quantity=sum(line.quantity for line in group))
        for group in _groups(lines)
    ]


def taxation_of(order: Order, lines: Sequence[OrderLine]) -> Taxation:
    """For their `items_of`, as they were sold."""
    shipping = None if order.shipping_taxed_as_goods else order.shipping_portions[0].taxes
    return Taxation([group[0].stack for group in _groups(lines)], shipping, order.tax_relief)


def write_lines(lines: Sequence[OrderLine], bill: Bill) -> None:
    """Share out the bill for their `items_of`."""
    for group, (_item, cost) in zip(_groups(lines), bill.lines, strict=True):
        discounts = money.share(cost.discount, [line.quantity for line in group])
        amounts = [line.item.subtotal - off for line, off in zip(group, discounts, strict=True)]
        taxes = money.share(cost.tax, amounts)
        charged = money.share(cost.total if bill.includes_tax else cost.total - cost.tax, amounts)
        left = cost.taxes
        for line, discount, amount, tax in zip(group, discounts, charged, taxes, strict=True):
            line.discount, line.tax_rate, line.tax = discount, cost.tax_rate, tax
            line.total = amount if bill.includes_tax else amount + tax
            line.taxes = parts.fit(left, line.total - tax, tax)
            left = parts.added([*left, *parts.negated(line.taxes)])


def _groups(lines: Sequence[OrderLine]) -> list[list[OrderLine]]:
    def key(line: OrderLine) -> tuple[int, Money]:
        return line.split_from or line.pk, line.unit_price

    return [list(group) for _key, group in groupby(sorted(lines, key=key), key)]
