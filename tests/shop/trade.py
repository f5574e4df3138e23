"""Short ways for a test to act on an order and to look at what came of it."""

from contextlib import contextmanager

import pytest

from shop.accounts.shopper import Shopper
from shop.core.errors import ShopError
from shop.core.money import to_decimal
from shop.deposits import services as deposits
from shop.orders import funds
from shop.orders.changes import Actor, changing
from shop.payments.models import Refund


def by_customer(order, service, *args, **kwargs):
    return _act(Actor.customer(Shopper(order.customer)), order, service, *args, **kwargs)


def by_staff(order, service, *args, **kwargs):
    return _act(Actor.staff(None), order, service, *args, **kwargs)


def _act(actor, order, service, *args, **kwargs):
    with changing(order.pk, actor) as change:
        result = service(change, *args, **kwargs)
    order.refresh_from_db()
    return result


@contextmanager
def refused(code):
    with pytest.raises(ShopError) as caught:
        yield caught
    assert caught.value.code == code, caught.value.message


def text(amount):
    return str(to_decimal(amount))


def balance(user):
    return text(deposits.balance(user))


def in_stock(variant):
    variant.refresh_from_db()
    return variant.stock


def line_ids(order):
    return list(order.lines.values_list("pk", flat=True))


def refunds_of(order):
    rows = Refund.objects.filter(payment__in=funds.payments_of(order))
    return [(text(row.amount), row.label) for row in rows]
