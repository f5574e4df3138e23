import pytest

from shop.sales.search.questions import price_bounds


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [
        ("a lamp under $50", None, 5000),
        ("less than 19,99 € please", None, 1999),
        ("sofas under $1,200", None, 120_000),
        ("over 10 and under 20.5 dollars", 1000, 2050),
        ("no more than 30", None, 3000),
        ("a tent under 2 kg", None, None),
        ("a tent under 2.5kg", None, None),
        ("toys for children under 10 years", None, None),
    ],
)
def test_only_an_amount_of_money_is_a_bound(text, low, high):
    assert price_bounds(text)[1:] == (low, high)
