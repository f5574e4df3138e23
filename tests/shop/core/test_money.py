from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shop.core import money
from shop.core.fields import MoneyInput
from shop.sales.models import Variant


@pytest.mark.parametrize(
    ("currency", "written", "units", "shown"),
    [
        ("USD", "19.99", 1999, "$19.99"),
        ("JPY", "80", 80, "¥80"),
        ("KWD", "1.250", 1250, "KWD1.250"),
    ],
)
def test_each_currency_has_its_own_precision(settings, currency, written, units, shown):
    settings.SHOP_CURRENCY = currency
    assert money.from_decimal(written) == units
    assert str(money.to_decimal(units)) == written
    assert money.display(units) == shown


@pytest.mark.parametrize(
    "amount", ["0.001", "1e20", "NaN", "Infinity", "1e999999999", "1.00000000000000000000000000001"]
)
def test_an_amount_that_the_currency_cannot_hold_is_refused(amount):
    with pytest.raises(ValueError, match=r"USD|too large"):
        money.from_decimal(amount)


@given(st.integers(0, 10**9), st.lists(st.integers(0, 10**9), min_size=1).filter(sum))
def test_shares_add_up_and_each_is_within_a_unit_of_its_due(amount, weights):
    shares = money.share(amount, weights)
    assert sum(shares) == amount
    for share, weight in zip(shares, weights, strict=True):
        assert abs(share - Fraction(amount * weight, sum(weights))) < 1


def test_half_a_unit_rounds_up():
    assert money.portion(250, Decimal("1"), 100) == 3


def test_a_column_refuses_a_decimal_that_it_would_cut_short():
    with pytest.raises(TypeError, match="whole smallest units"):
        Variant.objects.filter(regular_price=Decimal("19.99")).query.sql_with_params()


def test_a_form_shows_and_takes_decimals():
    field = MoneyInput()
    assert field.clean("19.99") == 1999
    assert field.prepare_value(1999) == "19.99"
    assert not field.has_changed(1999, "19.99")
