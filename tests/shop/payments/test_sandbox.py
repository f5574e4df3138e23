import pytest

from shop.deposits import services as deposits
from shop.orders import funds
from shop.payments import sandbox
from shop.payments.models import Refund
from tests.shop import factories
from tests.shop.payments.trade import buy, cancel, refund_rows

pytestmark = pytest.mark.django_db(transaction=True)


def test_the_page_says_that_it_is_play_money_and_asks_for_no_card(client):
    _order, payment = buy()
    page = client.get(payment.action_url).text
    assert "Play money" in page
    assert "Pay $50.00" in page
    assert page.count("<input") == page.count('<input type="hidden"') == 1


@pytest.mark.parametrize(
    ("choice", "status", "order_status"),
    [("pay", "succeeded", "confirmed"), ("decline", "failed", "unpaid")],
)
def test_the_page_pays_or_declines_and_leads_back(client, choice, status, order_status):
    order, payment = buy()
    assert client.post(payment.action_url, {"choice": choice}).url == order.get_absolute_url()
    payment.refresh_from_db()
    order.refresh_from_db()
    assert (payment.status, order.status) == (status, order_status)


def test_the_page_of_a_cancelled_order_takes_nothing(client):
    order, payment = buy()
    cancel(order)
    assert "closed" in client.post(payment.action_url, {"choice": "pay"}).text
    assert funds.payments_of(order).get().status == "cancelled"


def test_there_is_no_page_outside_the_demo(client, settings):
    order, payment = buy()
    settings.SHOP_GATEWAYS = settings.SHOP_GATEWAYS[:2]
    assert client.post(payment.action_url, {"choice": "pay"}).status_code == 404
    assert funds.payments_of(order).get().status == "pending"


def test_a_card_is_saved_only_on_request_and_only_once():
    user = factories.customer()
    sandbox.pay(buy(user)[1])
    assert not user.saved_methods.exists()
    sandbox.pay(buy(user, save_card=True)[1])
    sandbox.pay(buy(user, save_card=True)[1])
    assert user.saved_methods.count() == 1


@pytest.mark.parametrize(("declines", "status"), [(False, "confirmed"), (True, "unpaid")])
def test_a_saved_method_answers_at_once(declines, status):
    user = factories.customer()
    sandbox.save_method(user, declines=declines)
    assert buy(user, "saved")[0].status == status


def test_money_that_comes_after_a_cancellation_goes_back():
    order, payment = buy()
    cancel(order)
    sandbox.pay(payment)
    assert refund_rows() == [("sandbox", 5000, "succeeded")]


def test_a_refund_that_is_turned_down_falls_to_staff():
    order, payment = buy()
    sandbox.pay(payment)
    cancel(order)
    sandbox.turn_down(Refund.objects.get())
    assert refund_rows() == [
        ("sandbox", 5000, "failed"),
        ("bank_transfer", 5000, "pending"),
    ]


def test_play_money_cannot_settle_another_gateways_payment():
    order, payment = buy(factories.customer(), "deposit")
    with pytest.raises(ValueError, match="not through the sandbox"):
        sandbox.decline(payment)
    assert deposits.balance(order.customer) == 95000
