"""The migrations that bring the first release's documents and exchanges into line."""

from importlib import import_module

import pytest
from django.apps import apps
from django.db.models import F

from shop.accounts.models import Address
from shop.accounts.shopper import Shopper
from shop.carts import coupons
from shop.carts import services as carts
from shop.core.models import Shop
from shop.orders import amendments
from shop.orders.amendments import Swap
from shop.orders.models import Document, DocumentLine, Order, OrderLine
from shop.refunds import decisions
from shop.refunds.cancellations import Credit, refund
from shop.refunds.requests import request_exchange
from tests.shop import factories as make
from tests.shop.trade import by_customer, by_staff, line_ids

pytestmark = [pytest.mark.usefixtures("books"), pytest.mark.postgres]

link = import_module("shop.orders.migrations.0005_link_credit_notes").link
restate = import_module("shop.refunds.migrations.0005_restate_exchanges").restate


def forget_what_documents_refer_to():
    Document.objects.update(corrects=None, refers_to="", billed_to={}, paid_by="")
    DocumentLine.objects.update(unit_price=None, discount=0)


def move(order, **address):
    by_customer(order, amendments.change_address, Address(**make.ADDRESS | address))


@pytest.mark.parametrize(
    "address",
    [
        {"city": "Salt Lake City", "region": "UT"},
        {"city": "New York", "region": "New York"},
        {"city": "London", "region": "", "postcode": "SW1A 1AA", "country": "GB"},
    ],
)
def test_a_stored_document_gets_the_buyer_that_it_printed(address):
    order = make.order(make.customer(), {make.variant(): 1})
    move(order, name="Kim Other", **address)
    move(order)
    issued = list(Document.objects.values_list("billed_to", "corrects"))
    forget_what_documents_refer_to()
    link(apps, None)
    assert list(Document.objects.values_list("billed_to", "corrects")) == issued


def test_a_stored_credit_note_reads_as_issued_and_is_linked_only_if_it_matches(client):
    user = make.customer()
    order = make.order(user, {make.variant(): 1})
    move(order, name="Kim Other")
    by_staff(order, refund, Credit(amount=100))
    _first, wrong, second, right = order.documents.all()
    forget_what_documents_refer_to()
    order.documents.filter(pk=wrong.pk).update(buyer=second.buyer)
    link(apps, None)
    notes = order.documents.filter(kind="credit_note")
    assert [each.corrects for each in notes] == [None, second]
    client.force_login(user)
    page = client.get(right.get_absolute_url()).text
    assert "Refers to: Invoice INV-000001, Invoice INV-000002" in page
    assert "Unit price" not in client.get(second.get_absolute_url()).text
    by_staff(order, refund, Credit({line_ids(order)[0]: 1}))
    assert order.documents.last().corrects == second


@pytest.mark.parametrize("includes_tax", [False, True])
def test_stored_exchanges_are_restated_whatever_order_they_were_received_in(includes_tax):
    Shop.objects.filter(pk=Shop.current().pk).update(prices_include_tax=includes_tax)
    make.tax("20")
    user, old = make.customer(), make.variant("60.00")
    carts.add(Shopper(user), old.pk, 4)
    coupons.apply(Shopper(user), [make.coupon("OFF", percent=10).code])
    order = make.deliver(make.order(user, {}))
    (line,) = line_ids(order)
    even, dearer, cheaper = (make.variant(price, of=old).pk for price in ("60", "90", "30"))
    wanted = [Swap(line, even), Swap(line, dearer)], [Swap(line, cheaper)]
    for request in reversed([by_customer(order, request_exchange, swaps) for swaps in wanted]):
        by_staff(order, decisions.receive, request.pk, restock=True)
    right = list(Order.objects.values()), list(OrderLine.objects.values())

    # The release left the three exchanged units in the sums, and counted them as credited.
    tax, total = (2700, 16200) if includes_tax else (3240, 19440)
    Order.objects.update(
        subtotal=F("subtotal") + 18000,
        discount=F("discount") + 1800,
        savings={"OFF": order.discount + 1800},
        tax=F("tax") + tax,
        total=F("total") + total,
        credited=total,
    )
    OrderLine.objects.update(replaces=None, trade_in=0, exchanged=0)
    restate(apps, None)
    assert (list(Order.objects.values()), list(OrderLine.objects.values())) == right
