"""An exchange is no sale and no refund: the order's sums move only by the difference."""

import csv
import io
from random import Random

import pytest

from shop.accounts.models import Address
from shop.accounts.shopper import Shopper
from shop.carts import coupons
from shop.carts import services as carts
from shop.core import spreadsheets
from shop.core.models import Shop
from shop.orders import amendments, export, reports
from shop.orders.amendments import Swap
from shop.orders.models import Order
from shop.refunds import decisions
from shop.refunds.cancellations import Credit, refund
from shop.refunds.requests import request_exchange, request_return
from tests.shop import factories as make
from tests.shop.trade import balance, by_customer, by_staff, line_ids, refunds_of, text

pytestmark = [pytest.mark.usefixtures("books"), pytest.mark.postgres]


@pytest.fixture
def user(db):
    return make.customer()


def send_back(order, service, wanted):
    request = by_customer(order, service, wanted)
    by_staff(order, decisions.receive, request.pk, restock=True)
    return request


def returned_and_exchanged(user):
    """190.91 paid, one shirt returned for 51.48, and another exchanged at the same price."""
    make.tax("8.25")
    make.coupon("OFF25", amount="25.00")
    small = make.variant("54.30", name="Shirt", options=[["Size", "S"]])
    medium = make.variant("54.30", of=small, options=[["Size", "M"]])
    carts.add(Shopper(user), small.pk, 3)
    carts.add(Shopper(user), make.variant("38.46", name="Hat").pk)
    coupons.apply(Shopper(user), ["OFF25"])
    order = make.deliver(make.order(user, {}))
    send_back(order, request_return, {line_ids(order)[0]: 1})
    send_back(order, request_exchange, [Swap(line_ids(order)[0], medium.pk)])
    return order


def test_an_even_exchange_leaves_the_total_the_refunds_and_the_coupon_as_they_were(api, user):
    order = returned_and_exchanged(user)
    for client, path in ((api(user), "orders"), (api(make.owner()), "staff/orders")):
        shown = client.get(f"/api/v1/{path}/{order.pk}/").json()
        assert (shown["total"], shown["credited"]) == ("190.91", "51.48")
        assert shown["coupons"] == [{"code": "OFF25", "name": "OFF25", "saves": "25.00"}]
        old, _hat, new = shown["lines"]
        assert (old["returned"], old["exchanged"]) == (2, 1)
        assert (new["replaces"], new["subtotal"]) == (old["id"], "0.00")
        assert client.get(f"/api/v1/{path}/").json()["results"][0]["total"] == "190.91"
    file = b"".join(spreadsheets.encode(export.orders(Order.objects.all())))
    (row,) = csv.DictReader(io.StringIO(file.decode("utf-8-sig")))
    figures = [row[name] for name in ("total", "credited", "refunded", "discount")]
    assert figures == ["190.91", "51.48", "51.48", "25.00"]
    sales = reports.overall(reports.revenue(reports.Period.of(), reports.Step.YEAR))
    assert (sales.orders, text(sales.total), text(sales.refunded)) == (1, "139.43", "51.48")


@pytest.mark.parametrize("seed", range(8))
def test_even_exchanges_move_no_sum_and_no_tax(user, seed):
    random = Random(seed)
    Shop.objects.filter(pk=Shop.current().pk).update(prices_include_tax=seed % 2)
    make.tax(f"{random.randint(1, 2700) / 100}")
    make.coupon("PERCENT", percent="12.5", stackable=True)
    make.coupon("AMOUNT", amount="7.01", stackable=True)
    small = make.variant(price := f"{random.randint(300, 4000) / 100}")
    large = make.variant(price, of=small)
    carts.add(Shopper(user), small.pk, 7)
    coupons.apply(Shopper(user), random.sample(["PERCENT", "AMOUNT"], seed % 3))
    order = make.deliver(make.order(user, {}))

    def sums():
        taxed = sum(document.tax for document in order.documents.all())
        return order.subtotal, order.savings, order.tax, order.total, order.credited, taxed

    sold = sums()
    for _ in range(3):
        line = random.choice([line for line in order.lines.all() if line.kept])
        send_back(order, request_exchange, [Swap(line.pk, large.pk, random.randint(1, line.kept))])
        assert sums() == sold
        make.deliver(order)
    assert refunds_of(order) == []
    send_back(order, request_return, {x.pk: x.kept for x in order.lines.all() if x.kept})
    assert balance(user) == "1000.00"


@pytest.mark.parametrize(("price", "total"), [("60.00", "66.00"), ("40.00", "44.00")])
def test_an_uneven_exchange_moves_the_total_by_the_difference(user, price, total):
    make.tax("10")
    old = make.variant("50.00")
    order = make.deliver(make.order(user, {old: 1}))
    send_back(order, request_exchange, [Swap(line_ids(order)[0], make.variant(price, of=old).pk)])
    assert (text(order.subtotal), text(order.total), text(order.held)) == (price, total, total)
    assert order.credited == 0


def test_a_refund_across_two_invoices_gets_a_credit_note_for_each(user):
    small = make.variant("50.00")
    order = make.order(user, {small: 2})
    by_customer(order, amendments.change_address, Address(**make.ADDRESS | {"name": "Kim"}))
    make.deliver(order)
    Shop.objects.update(legal_name="New Ltd")
    send_back(order, request_exchange, [Swap(line_ids(order)[0], small.pk)])
    by_staff(order, refund, Credit(amount=1000))
    *_earlier, first, second = order.documents.all()
    assert [(each.refers_to, text(each.total)) for each in (first, second)] == [
        ("INV-000002", "-5.00"),
        ("INV-000003", "-5.00"),
    ]
    assert ["New Ltd" in each.seller for each in (first, second)] == [False, True]
    assert refunds_of(order) == [("10.00", "Deposit")]
