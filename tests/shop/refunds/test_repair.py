"""The migration that fills in what a shop did not store about its returns."""

from importlib import import_module

import pytest
from django.apps import apps

from shop.core.models import Shop
from shop.orders.amendments import Swap
from shop.orders.models import Order
from shop.payments import charges
from shop.payments.models import Payment
from shop.refunds import decisions
from shop.refunds.cancellations import Credit, refund
from shop.refunds.models import Return
from shop.refunds.requests import request_exchange, request_return, withdraw
from tests.shop import factories as make
from tests.shop.trade import balance, by_customer, by_staff, line_ids

pytestmark = [pytest.mark.usefixtures("books"), pytest.mark.postgres]
repair = import_module("shop.refunds.migrations.0003_repair_returns")


def delivered(payment="deposit"):
    order = make.order(make.customer(), {make.variant("10.00"): 1}, payment)
    if payment == "bank_transfer":
        charges.mark_received(Payment.objects.last(), make.owner())
    return make.deliver(order)


def returned():
    order = delivered()
    request = by_customer(order, request_return, {line_ids(order)[0]: 1})
    by_staff(order, decisions.receive, request.pk, restock=True)
    return order


def test_stored_orders_get_the_outcome_that_a_change_would_give_them():
    Shop.objects.filter(pk=Shop.current().pk).update(bank_details="Bank 1")
    delivered(), returned(), by_customer(delivered(), withdraw)
    for payment in ("deposit", "bank_transfer"):
        by_staff(delivered(payment), refund, Credit(amount=1000))
    line = delivered().lines.get()
    by_customer(line.order, request_exchange, [Swap(line.pk, line.variant_id)])
    outcomes = Order.objects.order_by("pk").values_list("outcome", flat=True)
    live = list(outcomes.all())

    Order.objects.update(outcome="")
    repair.set_outcomes(apps, None)

    assert (
        list(outcomes.all()) == live == ["", "returned", "returning", "refunded", "refunding", ""]
    )


def test_an_empty_withdrawal_that_was_left_waiting_is_ready_to_be_paid_out():
    make.shipping("5.00")
    order = returned()
    empty = Return.objects.create(order=order, kind="withdrawal", status="approved", refund=500)
    repair.count_arrivals(apps, None)
    by_staff(order, decisions.settle, empty.pk)
    assert balance(order.customer) == "1000.00"
