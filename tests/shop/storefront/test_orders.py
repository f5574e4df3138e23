from unittest.mock import Mock

import pytest
from django.core import mail
from django.db import connection

from shop.accounts.shopper import Shopper
from shop.actions import registered
from shop.carts.models import CartLine
from shop.deposits import services as deposits
from shop.jobs import services as jobs
from shop.operations import audit
from shop.orders import deliveries
from shop.orders.changes import Actor, changing
from shop.orders.models import Order
from shop.payments import gateways
from shop.payments.gateways import Outcome
from shop.payments.models import Status
from shop.payments.sandbox import SandboxGateway
from shop.refunds.models import Return
from shop.refunds.requests import request_return
from shop.sales.models import Variant
from tests.shop import factories
from tests.shop.storefront.visitor import Visitor
from tests.shop.trade import by_customer

CHANGES = [*(action.route for action in registered(Order)), "cancel-return"]


@pytest.fixture
def order(buyer, shirt):
    return factories.order(buyer.user, {shirt: 2})


@pytest.fixture
def guest_order(shop, shirt):
    where = {"email": "guest@example.com", "new_address": factories.ADDRESS}
    return factories.order(Shopper(guest="elsewhere"), {shirt: 1}, "bank_transfer", **where)


def review(visitor, order, change, typed=None, **more):
    """Follow the order page's link to a change, and fill in its form."""
    path = f"{order.get_absolute_url()}{change}/"
    (link,) = [each for each in visitor.open(order.get_absolute_url()).links if path in each]
    return visitor.press(visitor.open(link), "Review", typed, **more)


def test_a_review_names_the_money_and_changes_nothing(buyer, order):
    page = review(buyer, order, "cancel", reason="Wrong\r\nshirt")
    assert "Refund of $105.00" in page.text
    assert deposits.balance(buyer.user) == 89500
    assert "Wrong" in buyer.press(page, "Go back").button("Review")[0].values["reason"]
    for _twice in range(2):
        assert buyer.press(page, "Cancel the order").path == order.get_absolute_url()
    assert deposits.balance(buyer.user) == 100000
    assert audit.faults() == []


def test_a_swap_whose_price_moved_is_reviewed_again(buyer, order, shirt):
    line = order.lines.get().pk
    page = review(buyer, order, "swap", {f"variant-{line}": shirt.large.pk, f"quantity-{line}": 1})
    assert "Payment of $10.00" in page.text
    Variant.objects.filter(pk=shirt.large.pk).update(regular_price=9000)
    page = buyer.press(page, "Confirm the change")
    assert "The details have changed" in page.text
    assert "Payment of $40.00" in page.text
    assert deposits.balance(buyer.user) == 89500
    buyer.press(page, "Confirm the change")
    assert deposits.balance(buyer.user) == 85500


def test_a_change_that_comes_too_late_says_why(buyer, order):
    page = review(buyer, order, "cancel")
    with changing(order.pk, Actor.staff(None)) as change:
        deliveries.prepare(change)
    assert "Preparation has started" in buyer.press(page, "Cancel the order").text


def test_the_address_and_the_payment_method_are_changed(buyer, order):
    buyer.press(review(buyer, order, "address", line1="2 New Road"), "Confirm the change")
    page = buyer.press(review(buyer, order, "change-payment", payment="bank_transfer"), "Pay")
    assert "2 New Road" in page.text
    assert "Transfer $105.00" in page.text


def test_an_unpaid_order_is_paid_another_way(buyer, shirt):
    order = factories.order(buyer.user, {shirt: 1}, "bank_transfer")
    buyer.press(review(buyer, order, "pay", payment="deposit"), "Pay")
    order.refresh_from_db()
    assert order.status == "confirmed"


def test_receipt_is_confirmed_and_a_unit_is_returned_once_and_kept_after_all(buyer, order):
    with changing(order.pk, Actor.staff(None)) as change:
        deliveries.ship(change, deliveries.Tracking("Post", "T1", "https://post.example/T1"))
    assert "https://post.example/T1" in buyer.open(order.get_absolute_url()).links
    buyer.press(review(buyer, order, "receipt"), "Confirm receipt")
    page = review(buyer, order, "return", {f"quantity-{order.lines.get().pk}": 1})
    buyer.press(page, "Request the return")
    buyer.press(page, "Request the return")
    assert Return.objects.get().refund == 5000
    assert "You get $50.00 once we have it back" in buyer.open("/returns/").text
    buyer.press(review(buyer, order, "cancel-return"), "Cancel the request")
    assert Return.objects.get().status == "cancelled"


def test_the_link_beside_a_return_cancels_that_one_and_no_other_orders(buyer, order, shirt):
    other = factories.deliver(factories.order(buyer.user, {shirt: 1}))
    first, second, elsewhere = (
        by_customer(each, request_return, {each.lines.get().pk: 1})
        for each in (factories.deliver(order), order, other)
    )
    path = f"{order.get_absolute_url()}cancel-return/"
    assert buyer.open(path, request=elsewhere.pk).status == 404
    assert str(second) in buyer.open(path).text

    buyer.press(buyer.press(buyer.open(path, request=first.pk), "Review"), "Cancel the request")
    assert list(Return.objects.filter(status="cancelled")) == [first]


def test_a_return_of_nothing_or_of_too_many_is_refused(buyer, order):
    name = f"quantity-{factories.deliver(order).lines.get().pk}"
    assert "Say which items" in review(buyer, order, "return", {name: 0}).text
    assert "less than or equal to 2" in review(buyer, order, "return", {name: 3}).fault_at(name)


def test_an_exchange_is_asked_for(buyer, order, shirt):
    line = factories.deliver(order).lines.get().pk
    page = review(buyer, order, "exchange", {f"variant-{line}": shirt.large.pk})
    buyer.press(page, "Request the exchange")
    assert Return.objects.get(kind="exchange").refund == -2000


def test_a_withdrawal_refunds_standard_delivery_too(buyer, order):
    buyer.press(review(buyer, factories.deliver(order), "withdraw"), "Confirm withdrawal")
    assert Return.objects.get(kind="withdrawal").refund == 10500


def test_an_order_is_put_in_the_cart_again_once(buyer, order):
    page = buyer.open(order.get_absolute_url())
    buyer.press(page, "Order again")
    assert buyer.press(page, "Order again").path == "/cart/"
    assert CartLine.objects.get().quantity == 2


def test_an_invoice_has_the_seller_and_the_tax_by_rate(buyer, shop, shirt):
    shop.legal_name, shop.tax_number = "Shirts Ltd", "GB123"
    shop.save()
    factories.tax("20", on_shipping=True)
    factories.tax("5.5", tax_class="food")
    order = factories.order(buyer.user, {shirt: 1, factories.variant("10", tax_class="food"): 2})
    text = buyer.open(order.documents.get().get_absolute_url()).text
    for words in [
        "Invoice INV-000001",
        "Shirts Ltd",
        "GB123",
        "Tax at 5.5% on $21.43 $1.18",
        "Tax at 20% on $53.57 $10.71",
        "Total (USD) $86.89",
    ]:
        assert words in text
    buyer.press(review(buyer, order, "cancel"), "Cancel the order")
    text = buyer.open(order.documents.last().get_absolute_url()).text
    assert "Refers to: Invoice INV-000001" in text
    assert "Total (USD) -$86.89" in text


def test_nobody_else_reaches_an_order_its_invoice_or_its_changes(guest, order, guest_order):
    invoice = order.documents.get()
    stranger = Visitor(factories.customer())
    for visitor in [guest, stranger, Visitor(factories.owner())]:
        for each in (order, guest_order):
            url = each.get_absolute_url()
            for path in [url, invoice.get_absolute_url(), *(f"{url}{name}/" for name in CHANGES)]:
                page = visitor.open(path)
                assert (page.status, "Main Street" in page.text) == (404, False)
            assert visitor.forge(f"{url}cancel/").status == 404
            assert visitor.forge(f"{url}reorder/").status == 404
        assert "Shirt" not in visitor.open("/orders/").text
    own = factories.order(stranger.user, {factories.variant(): 1})
    assert stranger.open(f"{own.get_absolute_url()}documents/{invoice.pk}/").status == 404


def test_a_guest_has_the_link_sent_again_and_its_secret_leaves_the_address(guest, guest_order):
    jobs.sweep()
    mail.outbox.clear()
    form = guest.open("/orders/find/")
    wrong = guest.press(form, "Email me", number=guest_order.pk, email="other@example.com")
    right = guest.press(form, "Email me", number=guest_order.pk, email="Guest@example.com")
    assert wrong.text == right.text
    jobs.sweep()
    (message,) = mail.outbox
    page = guest.open(next(word for word in message.body.split() if "/orders/link/" in word))
    assert page.path == guest_order.get_absolute_url()
    assert guest_order.link_key not in page.html
    guest.press(review(guest, guest_order, "cancel"), "Cancel the order")
    guest_order.refresh_from_db()
    assert guest_order.status == "cancelled"


@pytest.mark.django_db(transaction=True)
def test_coming_back_looks_a_card_payment_up_and_outlives_an_outage(buyer, shirt, monkeypatch):
    order = factories.order(buyer.user, {shirt: 1}, "card")
    answers = [Outcome(Status.SUCCEEDED), ConnectionError()]

    def charge(payment):
        assert not connection.in_atomic_block
        if isinstance(answer := answers.pop(), Exception):
            raise answer
        return answer

    monkeypatch.setattr(gateways.of_kind("card"), "charge", charge)
    assert "We are checking your payment" in buyer.open(order.get_absolute_url()).text
    assert "The order is confirmed" in buyer.open(order.get_absolute_url()).text


def test_an_order_whose_gateway_is_down_says_so(buyer, shirt, monkeypatch, later):
    with monkeypatch.context() as outage:
        outage.setattr(SandboxGateway, "prepare", Mock(side_effect=ConnectionError))
        order = factories.order(buyer.user, {shirt: 1}, "card")
        assert "haven’t heard back" in buyer.open(order.get_absolute_url()).text
    later(minutes=1)
    page = buyer.open(order.get_absolute_url())
    assert "Finish paying" in page.text and "haven’t heard back" not in page.text
