import pytest

from shop.orders import funds
from shop.payments import sources
from tests.shop import factories
from tests.shop.payments.trade import buy, cancel, fresh
from tests.shop.trade import by_staff
from tests.stripe_params import Refusal

FAULTS = ["lose", "drop", "busy", "err", "err_after"]


def test_a_card_that_was_saved_pays_the_next_order_at_once(account, paid):
    user = factories.customer(deposit="0")
    paid(user, save_card=True)
    assert user.saved_methods.get().label == "Visa 4242"
    order, _payment = buy(user, "saved", "20.00")
    assert order.status == "confirmed"
    assert account.charged == [5000, 2000]


def test_a_card_is_not_kept_unless_the_customer_asks(account, paid):
    order, _payment = paid()
    assert not order.customer.saved_methods.exists()
    assert not account.all("customer")


@pytest.mark.parametrize(
    ("bank", "words"),
    [
        ("insufficient_funds", "too little money"),
        ("expired_card", "has expired"),
        ("stolen_card", "was declined"),
    ],
)
def test_a_decline_fails_the_payment_with_a_sentence(
    server, cardholder, wait, settled, bank, words
):
    order, payment = buy(cardholder(bank), "saved")
    assert (order.status, payment.status) == ("unpaid", "failed")
    assert words in payment.failure
    wait(hours=2)
    assert server.requests.count("confirm_intent") == 1
    assert settled()


def test_a_bank_that_wants_authentication_gets_it_by_a_link(account, cardholder, client, deliver):
    order, payment = buy(cardholder("3ds"), "saved")
    link = payment.action_url
    deliver()
    assert (fresh(payment).status, payment.action_url) == ("pending", link)
    (intent,) = account.all("payment_intent")
    back = intent["next_action"]["redirect_to_url"]["return_url"]
    account.authenticate(link)
    client.get(back)
    assert fresh(order).status == "confirmed"
    assert account.charged == [5000]


@pytest.mark.parametrize("bank", ["ok", "3ds"])
def test_a_buyer_who_is_present_is_charged_on_session(account, cardholder, bank):
    buy(cardholder(bank), "saved")
    assert account.all("payment_intent")[0]["_off_session"] == [False]


def test_a_buyer_who_is_away_is_charged_off_session_and_gets_a_link_if_the_bank_asks(
    server, account, cardholder, deliver, wait
):
    user = cardholder("3ds")
    order, _abandoned = buy(user)
    server.spoil("confirm_intent", lambda: None)
    server.spoil("confirm_intent", "busy")
    by_staff(order, funds.pay, sources.choose(user, "saved"))
    payment = funds.payments_of(order).last()
    deliver()  # among them the decline that asked for authentication
    assert (fresh(payment).status, payment.action_url) == ("pending", "")
    wait(minutes=1)
    assert fresh(payment).action_url
    assert account.all("payment_intent")[0]["_off_session"] == [True, False]


def test_failed_authentication_fails_the_payment(account, cardholder, wait):
    _order, payment = buy(cardholder("3ds"), "saved")
    account.authenticate(payment.action_url, passes=False)
    wait(minutes=2)
    assert "could not confirm" in fresh(payment).failure


def test_a_link_that_nobody_follows_dies_with_the_order(account, cardholder, wait):
    buy(cardholder("3ds"), "saved")
    wait(hours=2)
    assert account.all("payment_intent")[0]["status"] == "canceled"


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("step", ["create_intent", "confirm_intent"])
def test_an_unknown_outcome_is_settled_with_one_charge(
    server, account, cardholder, wait, step, fault
):
    server.spoil(step, fault, times=2)
    order, payment = buy(cardholder(), "saved")
    assert payment.status == "pending"
    wait(minutes=5)
    assert fresh(order).status == "confirmed"
    assert account.charged == [5000]


def test_a_charge_is_found_after_stripe_has_forgotten_its_key(server, account, cardholder, wait):
    server.spoil("confirm_intent", "drop", times=2)
    _order, payment = buy(cardholder(), "saved")
    server.spoil("find", "busy", times=1000)
    wait(hours=26)
    server.mend()
    wait(hours=2)
    assert fresh(payment).status == "succeeded"
    assert (account.charged, account.refunded) == ([5000], [])


@pytest.mark.parametrize(
    ("step", "fault"),
    [("create_intent", "lose"), ("create_intent", "drop"), ("confirm_intent", "lose")],
)
def test_a_cancellation_never_makes_a_charge(
    server, account, cardholder, wait, settled, step, fault
):
    server.spoil(step, fault, times=2)
    order, payment = buy(cardholder(), "saved")
    cancel(order)
    wait(hours=2)
    assert fresh(payment).status == "cancelled"
    assert account.charged == []
    assert settled()


def test_an_order_cancelled_while_stripe_prepares_its_payment_is_not_charged(
    server, account, cardholder, wait, meanwhile
):
    user = cardholder()
    server.spoil("create_intent", meanwhile(lambda: cancel(user.orders.get())))
    buy(user, "saved")
    wait(minutes=5)
    assert [each["status"] for each in account.all("payment_intent")] == ["canceled"]


def test_a_refused_confirmation_is_cancelled_for_certain(server, account, cardholder):
    server.spoil("confirm_intent", Refusal("Your account cannot currently make live charges."))
    _order, payment = buy(cardholder(), "saved")
    assert payment.status == "failed"
    assert account.all("payment_intent")[0]["status"] == "canceled"


def test_a_card_that_stripe_no_longer_has_says_so(account, cardholder):
    user = cardholder()
    account.all("payment_method")[0]["customer"] = None
    assert "can no longer be used" in buy(user, "saved")[1].failure


@pytest.mark.parametrize("gone_already", [False, True])
def test_removing_a_card_removes_it_at_stripe(account, cardholder, wait, settled, gone_already):
    user = cardholder()
    (card,) = account.all("payment_method")
    if gone_already:
        card["customer"] = None
    sources.remove_saved_method(user, user.saved_methods.get().pk)
    wait()
    assert card["customer"] is None
    assert settled()
