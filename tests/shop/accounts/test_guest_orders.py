"""Which account a guest's order belongs to, where its emails go, and its erasure."""

from importlib import import_module

import pytest
from django.apps import apps

from agentcore.drf import guest_id
from chat.models import Conversation
from shop.accounts.shopper import Shopper
from shop.carts import services as carts
from shop.jobs import mail
from shop.jobs import services as jobs
from shop.jobs.models import Job
from shop.orders import access, refund_accounts
from shop.orders.models import GuestAccess, Order
from shop.payments import sandbox
from shop.payments.models import Payment
from shop.privacy import erasure
from tests.shop import factories as make
from tests.shop.accounts.conftest import Person, inbox
from tests.shop.trade import by_customer, refused

pytestmark = [pytest.mark.usefixtures("books"), pytest.mark.postgres]
PAT, SAM = "pat@example.com", "sam@example.com"
ADDRESS = make.ADDRESS | {"name": "Pat Unique", "line1": "7 Hidden Lane", "phone": "555 0199"}


def buy(browser, email=PAT, coupon=None):
    browser.post("/api/v1/cart/items/", {"variant": make.variant().pk}, "application/json")
    if coupon:
        browser.post("/api/v1/cart/coupons/", {"codes": [coupon]}, "application/json")
    body = {"payment": "card", "email": email, "new_address": ADDRESS}
    number = browser.post("/api/v1/orders/", body, "application/json").json()["id"]
    sandbox.pay(Payment.objects.get(subject=number))
    return Order.objects.get(pk=number)


def test_the_next_to_sign_in_on_a_browser_does_not_get_its_guests_orders(joined):
    joined(SAM)
    order = buy(browser := Person())
    assert browser.sign_in(SAM)
    assert browser.orders() == []
    assert browser.get(order.get_absolute_url()).status_code == 404


def test_an_account_gets_the_guest_orders_of_an_address_once_it_is_verified():
    order = buy(browser := Person(), "Pat@Example.com")
    browser.sign_up(PAT)
    assert browser.orders() == []
    browser.confirm(PAT)
    assert browser.orders() == [order.pk]
    assert browser.get(order.get_absolute_url()).status_code == 200


def test_opening_anothers_link_neither_lists_nor_erases_their_order(joined):
    order, sam = make.deliver(buy(Person())), joined(SAM)
    assert "7 Hidden Lane" in sam.get(access.link(order), follow=True).text
    assert sam.orders() == []
    erasure.erase(sam.user)
    assert "7 Hidden Lane" in Person().get(access.link(order), follow=True).text


def test_order_mail_follows_the_account(joined):
    pat = joined(PAT)
    orders = [buy(Person()), buy(pat)]
    pat.manage("add", SAM)
    pat.confirm(SAM)
    pat.manage("primary", SAM)
    pat.manage("remove", PAT)
    before = len(inbox(PAT))
    for order in orders:
        make.deliver(order)
        assert any(str(order) in each.subject for each in inbox(SAM))
    assert len(inbox(PAT)) == before
    assert len(pat.orders()) == 2


@pytest.mark.parametrize("verified", [True, False])
def test_erasure_covers_the_guest_orders_that_an_account_lists(joined, verified):
    make.coupon("ONCE", percent=10, customer_limit=1)
    order, pat = buy(guest := Person(), coupon="ONCE"), joined(PAT, verified=verified)
    link = access.link(order)
    if not verified:
        pat.get(link)
    assert pat.orders() == [order.pk]
    with refused("business_open"):
        erasure.erase(pat.user)
    make.deliver(order)
    mail.send(PAT, "Refused", "Text")
    Job.objects.filter(arguments__1="Refused").update(due=None, attempts=1)

    erasure.erase(pat.user)
    jobs.sweep()

    assert Person().get(link).status_code == guest.get(order.get_absolute_url()).status_code == 404
    marked = {
        model._meta.label
        for model in apps.get_models()
        for row in model.objects.values()
        if any(word in str(row) for word in (PAT, "Pat Unique", "Hidden Lane", "555 0199"))
    }
    assert marked == {"orders.Document"}


def test_an_upgrade_takes_back_others_orders_and_follows_changed_addresses():
    pat = make.customer(email=PAT)
    own, others = buy(Person()), buy(Person(), SAM)
    GuestAccess.objects.update(holder=Shopper(pat).key)
    placed = make.order(pat, {make.variant(): 1})
    Order.objects.filter(pk=placed.pk).update(email="old@example.com")

    repair = import_module("shop.orders.migrations.0008_whose_orders")
    repair.follow_accounts(apps, None)
    repair.take_back_passes(apps, None)

    assert set(access.within_reach(Shopper(pat))) == {own, placed}
    assert [Order.objects.get(pk=each.pk).email for each in (placed, others)] == [PAT, SAM]


@pytest.mark.parametrize(("email", "follows"), [(PAT, True), (SAM, False)])
def test_a_guests_chat_and_checkout_follow_only_the_same_person(joined, rf, email, follows):
    joined(email, verified=False)
    buy(browser := Person())
    browser.post("/api/v1/cart/items/", {"variant": make.variant().pk}, "application/json")
    request = rf.get("/")
    request.session, request.user = browser.session, None
    Conversation.objects.create(guest=guest_id(request, create=True))
    request.session.save()
    carts.keep_draft(Shopper.of(request), {"email": PAT, "line1": "7 Hidden Lane"})

    user = browser.sign_in(email)

    assert Conversation.objects.filter(user=user).exists() == follows
    assert bool(carts.draft(Shopper(user))) == follows
    assert len(browser.get("/api/v1/cart/").json()["lines"]) == 1


def test_the_export_and_erasure_cover_a_checkout_and_a_bank_account(joined):
    order, pat = make.deliver(buy(Person())), joined(PAT)
    by_customer(order, refund_accounts.set_refund_account, "Pat DE00 1234 5678")
    pat.post("/api/v1/cart/items/", {"variant": make.variant().pk}, "application/json")
    carts.keep_draft(Shopper(pat.user), {"line1": "9 Draft Row"})
    export = pat.get("/api/v1/account/export/").text
    assert all(words in export for words in ("DE00 1234 5678", "9 Draft Row", "7 Hidden Lane"))
    erasure.erase(pat.user)
    kept = [row for model in apps.get_models() for row in model.objects.values()]
    assert "DE00" not in str(kept) and "Draft Row" not in str(kept)
