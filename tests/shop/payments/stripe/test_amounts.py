import pytest

from shop.core.errors import ShopError
from shop.core.money import from_decimal
from tests.shop.payments.trade import buy, cancel, fresh, refund


@pytest.mark.parametrize(
    ("currency", "price", "sent"),
    [
        ("USD", "19.99", 1999),
        ("JPY", "80", 80),
        ("MGA", "5000", 5000),
        ("ISK", "500", 50000),
        ("UGX", "5000", 500000),
        ("RSD", "990", 99000),
        ("TWD", "800.45", 80045),
        ("KWD", "5.120", 5120),
        ("KWD", "5.129", 5120),
    ],
)
def test_stripe_gets_each_currency_in_its_own_units(settings, account, paid, currency, price, sent):
    settings.SHOP_CURRENCY = currency
    cancel(paid(price=price)[0])
    assert account.all("payment_intent")[0]["currency"] == currency.lower()
    assert account.charged == account.refunded == [sent]


@pytest.mark.parametrize(
    ("currency", "sent", "amount"), [("JPY", 30, "30"), ("ISK", 3000, "30"), ("KWD", 1250, "1.25")]
)
def test_a_dashboard_refund_is_read_in_those_units(
    settings, account, paid, deliver, currency, sent, amount
):
    settings.SHOP_CURRENCY = currency
    order, payment = paid(price="100")
    account.create_refund({"payment_intent": payment.reference, "amount": sent})
    deliver()
    assert fresh(order).credited == from_decimal(amount)


def test_parts_of_a_three_decimal_payment_never_exceed_it(settings, account, paid):
    settings.SHOP_CURRENCY = "KWD"
    order, payment = paid(price="5.129")
    for part in ("1.005", "0.004", "4.120"):
        refund(order, part)
    assert account.refunded == [1000, 4120]
    assert {each.status for each in payment.refunds.all()} == {"succeeded"}


def test_parts_of_a_three_decimal_payment_add_up_to_it(settings, account, paid):
    settings.SHOP_CURRENCY = "KWD"
    order, _payment = paid(price="5.130")
    for part in ("1.005", "4.125"):
        refund(order, part)
    assert account.refunded == [1000, 4130]


@pytest.mark.parametrize(
    ("currency", "too_little", "least"),
    [("USD", "0.49", "0.50"), ("JPY", "49", "50"), ("GBP", "0.29", "0.30")],
)
def test_too_little_is_refused_before_an_order_is_made(
    settings, server, currency, too_little, least
):
    settings.SHOP_CURRENCY = currency
    with pytest.raises(ShopError, match=f"at least .{least}"):
        buy(price=too_little)
    assert server.requests == []
    assert buy(price=least)[1].action_url


def test_too_much_fails_with_a_sentence():
    assert "too much to pay by card" in buy(price="1000000.00")[1].failure
