"""Each invoice and credit note says what was so when it was issued."""

import csv
import io

import pytest

from shop.accounts.models import Address
from shop.accounts.shopper import Shopper
from shop.carts import coupons
from shop.carts import services as carts
from shop.core import spreadsheets
from shop.core.models import Shop
from shop.orders import amendments, export
from shop.orders.amendments import Swap
from shop.orders.models import Document
from shop.payments import sandbox, sources
from shop.refunds.cancellations import Credit, cancel, refund
from tests.shop import factories as make
from tests.shop.trade import balance, by_customer, by_staff, line_ids, refunds_of, text

pytestmark = [pytest.mark.usefixtures("books"), pytest.mark.postgres]

ELSEWHERE = {"name": "Kim Other", "city": "San Jose", "region": "CA", "postcode": "95112"}


@pytest.fixture
def user(db):
    return make.customer()


def move(order, **address):
    by_customer(order, amendments.change_address, Address(**make.ADDRESS | address))


def papers(order):
    return [
        (each.number, each.buyer.split("\n")[0], each.refers_to, text(each.total))
        for each in order.documents.all()
    ]


def rows(document):
    return [
        (row.quantity, *map(text, (row.unit_price, row.discount, row.tax, row.total)))
        for row in document.lines.all()
    ]


def test_a_credit_note_names_the_buyer_of_the_one_invoice_that_it_corrects(user):
    make.tax("10", region="CA")
    small = make.variant("20.00")
    order = make.order(user, {small: 1})
    move(order, **ELSEWHERE)
    swap = Swap(line_ids(order)[0], make.variant("20.00", of=small).pk)
    by_customer(order, amendments.swap, [swap])
    assert papers(order) == [
        ("INV-000001", "Sam Shopper", "", "20.00"),
        ("CN-000001", "Sam Shopper", "INV-000001", "-20.00"),
        ("INV-000002", "Kim Other", "INV-000001", "22.00"),
        ("CN-000002", "Kim Other", "INV-000002", "-22.00"),
        ("INV-000003", "Kim Other", "INV-000002", "22.00"),
    ]


def test_a_credit_note_names_the_seller_of_its_invoice(user):
    Shop.objects.filter(pk=Shop.current().pk).update(legal_name="Old Ltd", tax_number="1")
    order = make.order(user, {make.variant(): 1})
    Shop.objects.update(legal_name="New Ltd", tax_number="2")
    by_customer(order, cancel)
    note = order.documents.last()
    assert (note.seller.split("\n")[0], note.seller_tax_number) == ("Old Ltd", "1")


@pytest.mark.parametrize("address", [{}, ELSEWHERE])
def test_new_details_at_the_same_price_get_a_corrected_invoice(user, address):
    make.tax("8.25"), make.shipping("4.99")
    order = make.order(user, {make.variant("15.00"): 3})
    move(order, **address | {"name": "Kim Other"})
    assert papers(order) == [
        ("INV-000001", "Sam Shopper", "", "54.11"),
        ("CN-000001", "Sam Shopper", "INV-000001", "-54.11"),
        ("INV-000002", "Kim Other", "INV-000001", "54.11"),
    ]
    assert rows(order.documents.first()) == rows(order.documents.last())
    assert (balance(user), refunds_of(order)) == ("945.89", [])


def test_a_change_that_an_invoice_does_not_show_issues_nothing(user):
    order = make.order(user, {make.variant(): 1})
    move(order, phone="555 0100")
    unpaid = make.order(user, {make.variant(): 1}, "card")
    move(unpaid, name="Kim Other")
    assert Document.objects.count() == 1


def test_a_corrected_invoice_leaves_out_what_was_refunded(user):
    make.tax("10"), make.shipping("5.00")
    order = make.order(user, {make.variant("20.00"): 3})
    by_staff(order, refund, Credit({line_ids(order)[0]: 1}, delivery=True))
    move(order, name="Kim Other")
    assert rows(order.documents.last()) == [
        (2, "20.00", "0.00", "4.00", "44.00"),
        (1, "5.00", "5.00", "0.00", "0.00"),
    ]
    by_customer(order, cancel)
    assert balance(user) == "1000.00"


@pytest.mark.parametrize(
    ("includes_tax", "goods"),
    [
        (False, (2, "30.00", "6.00", "10.80", "64.80")),
        (True, (2, "30.00", "6.00", "9.00", "54.00")),
    ],
)
def test_an_invoice_keeps_unit_prices_discounts_and_the_ways_it_was_paid(
    user, later, includes_tax, goods
):
    Shop.objects.filter(pk=Shop.current().pk).update(prices_include_tax=includes_tax)
    make.tax("20"), make.shipping("5.00")
    make.coupon("TEN", percent=10, stackable=True), make.coupon("SHIP", stackable=True)
    sandbox.save_method(user, "Visa 4242")
    carts.add(Shopper(user), make.variant("30.00").pk, 2)
    coupons.apply(Shopper(user), ["TEN", "SHIP"])
    order = make.order(user, {}, "saved", from_deposit=1000)
    later()
    invoice = order.documents.get()
    assert rows(invoice) == [goods, (1, "5.00", "5.00", "0.00", "0.00")]
    assert invoice.paid_by == "Deposit, Visa 4242"


def test_the_invoice_for_a_dearer_swap_names_what_pays_the_difference(user):
    old = make.variant("50.00")
    order = make.order(user, {old: 1})
    card = sources.choose(user, "saved", sandbox.save_method(user, "Visa 4242").pk)
    swap = Swap(line_ids(order)[0], make.variant("60.00", of=old).pk)
    by_customer(order, amendments.swap, [swap], card)
    assert order.documents.last().paid_by == "Deposit, Visa 4242"


def test_a_credited_unit_shows_the_price_that_it_was_invoiced_at(user):
    make.tax("8.25")
    order = make.order(user, {make.variant("15.00"): 3, make.variant(): 1})
    for _ in range(3):
        by_staff(order, refund, Credit({line_ids(order)[0]: 1}))
    assert [row for note in order.documents.all()[1:] for row in rows(note)] == [
        (-1, "15.00", "0.00", "-1.23", "-16.23"),
        (-1, "15.00", "0.00", "-1.24", "-16.24"),
        (-1, "15.00", "0.00", "-1.24", "-16.24"),
    ]


def test_the_export_gives_each_document_its_own_buyer(user):
    move(make.order(user, {make.variant(): 1}), **ELSEWHERE)
    file = b"".join(spreadsheets.encode(export.documents(Document.objects.all())))
    found = csv.DictReader(io.StringIO(file.decode("utf-8-sig")))
    assert [(row["name"], row["region"], row["refers_to"]) for row in found] == [
        ("Sam Shopper", "OR", ""),
        ("Sam Shopper", "OR", "INV-000001"),
        ("Kim Other", "CA", "INV-000001"),
    ]


def test_a_credit_note_lists_its_rows_as_its_invoice_does(user):
    make.shipping("5.00")
    shirt = make.variant("15.00")
    order = make.order(user, {shirt: 2})
    for _each in range(2):
        other = make.variant("15.00", of=shirt)
        by_customer(order, amendments.swap, [Swap(line_ids(order)[0], other.pk)])
    note = order.documents.filter(kind=Document.Kind.CREDIT_NOTE).last()
    assert [row.part for row in note.lines.all()] == [row.part for row in note.corrects.lines.all()]
