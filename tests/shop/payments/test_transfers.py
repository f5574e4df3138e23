"""Bank transfers that come late, short or in excess, and those that go back."""

from uuid import uuid4

import pytest
from django.test import Client

from shop.accounts.shopper import Shopper
from shop.carts import coupons
from shop.carts import services as carts
from shop.core.models import Shop
from shop.deposits import services as deposits
from shop.orders import funds, refund_accounts, reports
from shop.payments import charges, refunds, sandbox, sources
from shop.payments.models import Refund
from shop.privacy import erasure
from shop.refunds import decisions, requests
from shop.sales import stock
from tests.shop import factories as make
from tests.shop.payments.trade import buy, cancel, fresh, refund_rows
from tests.shop.staff import in_role
from tests.shop.trade import by_customer, by_staff, in_stock, line_ids, refused

pytestmark = pytest.mark.usefixtures("books")
ACCOUNT = "Sam Shopper, DE89 3704 0044 0532 0130 00"


@pytest.fixture(autouse=True)
def owner(db, later):
    Shop.objects.filter(pk=Shop.current().pk).update(bank_details="Our Bank 4711")
    return make.owner()


@pytest.fixture
def office(owner):
    client = Client()
    client.force_login(owner)
    return client


@pytest.fixture
def sent(later, mailoutbox):
    def to(address):
        later()
        return [each for each in mailoutbox if address in each.to]

    return to


def form_of(payment):
    return f"/admin/payments/payment/{payment.pk}/do/paid/"


def mark_paid(api, owner, payment, **body):
    return api(owner).post(f"/api/v1/staff/transfers/{payment.pk}/paid/", body)


def paid_by_transfer(owner):
    order, payment = buy(payment="bank_transfer")
    charges.mark_received(payment, owner)
    return fresh(order)


def test_staff_get_one_email_about_an_order_by_transfer(owner, sent):
    order, payment = buy(payment="bank_transfer")
    (notice,) = sent(owner.email)
    assert f"New order {order.pk}: $50.00, to be paid by bank transfer" in notice.subject
    charges.mark_received(payment, owner)
    assert sent(owner.email) == [notice]


@pytest.mark.postgres
def test_a_late_transfer_revives_its_order_with_its_stock_and_coupon(api, owner, later):
    user, variant = make.customer("0"), make.variant("50.00", 2)
    coupon = make.coupon("ONCE", percent=10, total_limit=1)
    carts.add(Shopper(user), variant.pk, 2)
    coupons.apply(Shopper(user), ["ONCE"])
    order = make.order(user, {}, "bank_transfer")
    later(days=8)
    assert (fresh(order).status, in_stock(variant)) == ("expired", 2)
    assert mark_paid(api, owner, funds.payments_of(order).get()).status_code == 200
    later(days=8)
    assert (fresh(order).status, order.held, in_stock(variant)) == ("confirmed", 9000, 0)
    assert (coupon.uses.count(), refund_rows()) == (1, [])


def test_an_order_is_not_revived_if_its_coupon_has_gone_to_another(api, owner, later):
    make.coupon("ONCE", percent=10, total_limit=1)
    orders = []
    for payment in ("bank_transfer", "deposit"):
        user = make.customer()
        carts.add(Shopper(user), make.variant().pk)
        coupons.apply(Shopper(user), ["ONCE"])
        orders.append(make.order(user, {}, payment))
        later(days=8)
    response = mark_paid(api, owner, funds.payments_of(orders[0]).get(), revive=True)
    assert response.status_code == 409
    assert "ONCE" in response.text


def test_staff_read_first_that_the_money_goes_back(api, owner, office, later):
    order, payment = buy(payment="bank_transfer")
    later(days=8)
    assert "Revive the order" in office.get(form_of(payment)).text
    stock.count({order.lines.get().variant_id: 0})
    preview = api(owner).post(f"/api/v1/staff/transfers/{payment.pk}/paid/preview/")
    too_late = office.post(form_of(payment), {"once": uuid4().hex, "revive": "on"})
    for response in (preview, too_late, office.get(form_of(payment))):
        assert "The money goes back to the customer" in response.text
    assert refund_rows() == []
    office.post(form_of(payment), {"once": uuid4().hex})
    assert (fresh(order).status, refund_rows()) == ("expired", [("bank_transfer", 5000, "pending")])


def test_staff_can_choose_to_send_late_money_back(api, owner, later):
    order, payment = buy(payment="bank_transfer")
    later(days=8)
    mark_paid(api, owner, payment, revive=False)
    assert (fresh(order).status, refund_rows()) == ("expired", [("bank_transfer", 5000, "pending")])


def test_the_customer_is_asked_for_the_rest_of_a_short_transfer(api, owner, later, sent):
    order, payment = buy(payment="bank_transfer")
    later(days=6)
    mark_paid(api, owner, payment, amount="45.00")
    asked = sent(order.email)[-1]
    assert "Transfer $5.00" in asked.body
    assert "Still to pay" in asked.subject
    later(days=6)
    assert (fresh(order).status, order.due) == ("unpaid", 500)
    mark_paid(api, owner, funds.payments_of(order).last())
    assert fresh(order).status == "confirmed"


def test_a_part_goes_back_if_the_rest_never_comes(owner, later):
    order, payment = buy(payment="bank_transfer")
    charges.mark_received(payment, owner, 4500)
    later(days=8)
    assert (fresh(order).status, refund_rows()) == ("expired", [("bank_transfer", 4500, "pending")])


@pytest.mark.parametrize(
    ("is_sent", "words", "due"),
    [(False, "calls off the refund of $45.00", 0), (True, "asked for the remaining $45.00", 4500)],
)
def test_a_late_rest_joins_the_part_that_has_not_gone_back(
    owner, office, later, is_sent, words, due
):
    order, payment = buy(payment="bank_transfer")
    charges.mark_received(payment, owner, 4500)
    later(days=8)
    back, rest = Refund.objects.get(), funds.payments_of(order).last()
    if is_sent:
        refunds.mark_sent(back, owner)
    assert words in office.get(form_of(rest)).text
    charges.mark_received(rest, owner)
    assert (fresh(order).due, order.held) == (due, 5000 - due)
    if not is_sent:
        with refused("called_off"):
            refunds.mark_sent(back, owner)


def test_an_excess_goes_back(office):
    order, payment = buy(payment="bank_transfer")
    page = office.post(form_of(payment), {"once": uuid4().hex, "amount": "$60"}, follow=True)
    assert "$10.00 is to be sent back" in page.text
    assert (fresh(order).status, refund_rows()) == (
        "confirmed",
        [("bank_transfer", 1000, "pending")],
    )


def test_an_amount_must_be_above_zero_and_is_recorded_once(owner):
    _order, payment = buy(payment="bank_transfer")
    with refused("invalid"):
        charges.mark_received(payment, owner, 0)
    charges.mark_received(payment, owner)
    with refused("already_paid"):
        charges.mark_received(payment, owner, 100)


def test_staff_see_the_bank_account_that_is_given_on_cancelling(api, owner, office, sent):
    order = paid_by_transfer(owner)
    answer = api(order.customer).post(
        f"/api/v1/orders/{order.pk}/cancel/", {"bank_account": ACCOUNT}
    )
    assert answer.data["payments"][0]["refund_account"] == "given"
    assert ACCOUNT not in answer.text
    assert ACCOUNT in sent(owner.email)[-1].body
    assert api(owner).get("/api/v1/staff/refunds/").data["results"][0]["bank_account"] == ACCOUNT
    pages = [
        f"orders/order/{order.pk}/change",
        f"payments/refund/{Refund.objects.get().pk}/do/sent",
    ]
    for page in (*pages, "payments/refund"):
        assert ACCOUNT in office.get(f"/admin/{page}/").text


@pytest.mark.parametrize("cause", ["staff cancel", "the card's refund fails"])
def test_any_refund_by_transfer_asks_for_a_bank_account(api, owner, sent, cause):
    if cause == "staff cancel":
        cancel(order := paid_by_transfer(owner))
    else:
        order, payment = buy()
        sandbox.pay(payment)
        cancel(order)
        sandbox.turn_down(Refund.objects.get())
    assert "we need your bank account" in sent(order.email)[-1].body
    path = f"/api/v1/orders/{order.pk}/bank-account/"
    assert api(order.customer).post(path, {"bank_account": "my usual"}).status_code == 400
    api(order.customer).post(path, {"bank_account": ACCOUNT})
    assert ACCOUNT in sent(owner.email)[-1].body


def test_a_bank_account_that_staff_give_with_a_refund_is_kept(api, owner):
    path = f"/api/v1/staff/orders/{paid_by_transfer(owner).pk}/refund/"
    api(owner).post(path, {"amount": "3.00", "bank_account": ACCOUNT})
    assert Refund.objects.get().payment.refund_account == ACCOUNT


def test_a_bank_account_is_exported_and_erased_with_the_customer(api, owner):
    order = paid_by_transfer(owner)
    client = api(order.customer)
    client.post(f"/api/v1/orders/{order.pk}/cancel/", {"bank_account": ACCOUNT})
    assert client.get("/api/v1/account/export/").data["bank_accounts"] == [ACCOUNT]
    refunds.mark_sent(Refund.objects.get(), owner)
    erasure.erase(order.customer)
    assert funds.payments_of(order).get().refund_account == ""


def test_a_bank_account_is_kept_only_while_a_refund_may_need_it(owner, later):
    order = make.deliver(paid_by_transfer(owner))
    request = by_customer(order, requests.request_return, {line_ids(order)[0]: 1})
    by_customer(order, refund_accounts.set_refund_account, ACCOUNT)
    later(days=9)
    by_staff(order, decisions.receive, request.pk, restock=True)
    later(days=9)
    assert funds.payments_of(order).get().refund_account == ACCOUNT
    refunds.mark_sent(Refund.objects.get(), owner)
    later(days=1)
    assert funds.payments_of(order).get().refund_account == ""


@pytest.mark.parametrize(("role", "sees"), [("Warehouse", False), ("Accountant", True)])
def test_only_staff_who_may_see_refunds_see_a_bank_account(owner, office, role, sees):
    cancel(order := paid_by_transfer(owner))
    by_customer(order, refund_accounts.set_refund_account, ACCOUNT)
    office.force_login(in_role(role))
    page = office.get(f"/admin/orders/order/{order.pk}/change/")
    assert (page.status_code, ACCOUNT in page.text) == (200, sees)


def test_a_refund_counts_as_refunded_only_once_it_is_sent(api, owner, office):
    cancel(paid_by_transfer(owner))
    overall = api(owner).get("/api/v1/staff/reports/revenue/").data["overall"]
    assert (overall["refunded"], overall["refunds_pending"]) == ("0.00", "50.00")
    assert "$50.00 of refunds that are pending" in office.get("/admin/").text
    refunds.mark_sent(Refund.objects.get(), owner)
    overall = reports.overall(reports.revenue(reports.Period.of(), reports.Step.DAY))
    assert (overall.refunded, overall.refunds_pending) == (5000, 0)


@pytest.fixture
def top_up():
    user = make.customer("0")
    return deposits.top_up(user, 2000, sources.choose(user, "bank_transfer"))


def test_a_top_up_is_emailed_and_can_be_cancelled(api, owner, sent, top_up):
    (details,) = sent(top_up.email)
    assert all(words in details.body for words in ("$20.00", top_up.description, "Our Bank 4711"))
    path = f"/api/v1/deposit/top-ups/{top_up.pk}/cancel/"
    assert api(make.customer()).post(path).status_code == 404
    assert api(top_up.customer).post(path).data["status"] == "cancelled"
    charges.mark_received(top_up, owner, 1900)
    assert deposits.balance(top_up.customer) == 1900


def test_a_top_up_does_not_block_deleting_the_account(owner, office, top_up):
    erasure.erase(top_up.customer)
    assert fresh(top_up).status == "cancelled"
    assert "so the money goes back" in office.get(form_of(top_up)).text
    charges.mark_received(top_up, owner)
    assert deposits.balance(top_up.customer) == 0
    assert refund_rows() == [("bank_transfer", 2000, "pending")]
