"""Writing a bill onto an order."""

from dataclasses import asdict

from shop.orders.models import Order, OrderLine
from shop.pricing.lines import Bill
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
