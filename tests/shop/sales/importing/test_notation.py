from datetime import UTC, datetime
from decimal import Decimal

import pytest
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

from shop.core import numbers
from shop.sales.importing import dates
from tests.shop.sales.importing.conftest import variants


@given(st.integers(0, 10**11), st.sampled_from(["en_US", "de_DE", "fr_FR", "de_CH", "en_IN"]))
def test_an_amount_with_cents_reads_the_same_in_any_locale(cents, locale):
    amount = Decimal(cents) / 100
    pattern = "#,##,##0.00" if locale == "en_IN" else "#,##0.00"
    assert numbers.read(format_decimal(amount, pattern, locale), None) == (amount, "")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("19,99", "19.99"),
        (",5", "0.5"),
        ("0.125", "0.125"),
        ("1.234.567", "1234567"),
        ("1 234", "1234"),
        ("19.989999999999998", "19.99"),
        ("1,999E+01", "19.99"),
        ("-$5", "-5"),
    ],
)
def test_clear_numbers(text, expected):
    assert numbers.read(text, None)[0] == Decimal(expected)


@pytest.mark.parametrize("text", ["NaN", "1,2,3", "1.2.3", "10-20", "1 2", "free", "1,23.4,5"])
def test_other_text_is_no_number(text):
    with pytest.raises(ValueError, match="not a number"):
        numbers.read(text, None)


def test_a_number_in_doubt_is_settled_by_the_file_or_an_option_and_never_guessed(load, refuse):
    message = refuse("name;price\nSofa;1.234")
    assert 'Row 2, column "price": "1.234" could be 1234' in message
    assert "--decimal" in message
    load("name;price\nSofa;1.234", decimal=",")
    load("name;price;stock\nBed;2.345;1.000\nMug;9,50;")
    assert variants("price", "stock") == [(123400, None), (234500, 1000), (950, None)]


def test_a_currency_without_decimals(load, refuse, settings):
    settings.SHOP_CURRENCY = "JPY"
    load('name,price\nMug,"¥1,500"\nHat,80.00')
    assert variants("price") == [1500, 80]
    assert "JPY has 0 decimal places" in refuse("name,price\nPen,19.99")


@pytest.mark.parametrize(
    "text",
    [
        "2030-02-13 18:30",
        "2030-02-13T19:30:00+01:00",
        "2030/2/13 18:30:00",
        "13.02.2030 18:30",
        "2/13/30 6:30 PM",
        "13/02/2030 18:30",
        "13-Feb-30 18:30",
        "February 13, 2030 6:30pm",
    ],
)
def test_clear_dates(text):
    assert dates.read(text, None) == datetime(2030, 2, 13, 18, 30, tzinfo=UTC)


@pytest.mark.parametrize("text", ["2030-02-30", "13/13/2030", "soon", "2030-01-01 25:00"])
def test_other_text_is_no_date(text):
    with pytest.raises(ValueError, match="not a date"):
        dates.read(text, None)


def test_a_date_in_doubt_is_settled_by_the_file_or_an_option_and_never_guessed(load, refuse):
    content = "name,price,sale_price,sale_starts,sale_ends\nMug,5,4,01/02/2030,"
    assert 'Row 2, column "sale_starts": "01/02/2030" could have' in refuse(content)
    load(content, date_order="mdy")
    assert variants("sale_starts") == [datetime(2030, 1, 2, tzinfo=UTC)]
    load(content + "28/02/2030")
    assert variants("sale_starts", "sale_ends") == [
        (datetime(2030, 2, 1, tzinfo=UTC), datetime(2030, 3, 1, tzinfo=UTC))
    ]


def test_a_day_is_a_day_in_the_shops_time_zone(settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    assert dates.read("2030-01-01", None, end=True) == datetime(2030, 1, 1, 15, tzinfo=UTC)


def test_weights_say_nothing_about_prices(load, refuse):
    header = "Type,Name,Weight (kg),Regular price\n"
    assert "could be 1200" in refuse(header + "simple,Sofa,0.5,1.200")
    load(header + 'simple,Mug,"1,250","9,50"')
    assert variants("grams") == [1250]
