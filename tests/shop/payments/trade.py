"""Steps that the payment tests share."""

from shop.core.money import from_decimal
from shop.orders import funds
from shop.orders.changes import Actor, changing
from shop.payments.models import Refund
from shop.refunds import cancellations
from tests.shop import factories


def buy(user=None, payment="card", price="50.00", **choices):
    """An order of one item, and its payment."""
    user = user or factories.customer(deposit="0")
    order = factories.order(user, {factories.variant(price): 1}, payment, **choices)
    return order, funds.payments_of(order).get()


def cancel(order, refund_to=None):
    with changing(order.pk, Actor.staff(None)) as change:
        cancellations.cancel(change, "Changed my mind", refund_to)


def refund(order, amount):
    with changing(order.pk, Actor.staff(None)) as change:
        cancellations.refund(change, cancellations.Credit(amount=from_decimal(amount)))


def fresh(row):
    row.refresh_from_db()
    return row


def refund_rows():
    return list(Refund.objects.values_list("gateway", "amount", "status"))
