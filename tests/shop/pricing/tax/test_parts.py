from decimal import Decimal

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from shop.pricing.services import charge
from shop.pricing.tax import parts
from shop.pricing.tax.parts import Tax

GST, QST = Tax("GST", Decimal(5)), Tax("QST", Decimal("9.975"))
ON_TOP = Tax("PST", Decimal(10), compound=True)
taxes = st.builds(Tax, st.sampled_from("AB"), st.decimals(0, 30, places=3), st.booleans())
mixes = st.dictionaries(st.lists(taxes, max_size=3).map(tuple), st.integers(1, 999), min_size=1)


@pytest.mark.parametrize(
    ("stack", "amounts"),
    [
        ((GST, QST), (500, 998)),
        ((GST, ON_TOP), (500, 1050)),
        ((ON_TOP, GST), (1050, 500)),
        ((GST, ON_TOP, ON_TOP), (500, 1050, 1155)),
        ((ON_TOP,), (1000,)),
    ],
)
def test_taxes_add_up_or_compound_alike_on_a_price_and_in_one(stack, amounts):
    assert parts.on(10000, stack, included=False) == (10000, stack, amounts)
    assert parts.on(10000 + sum(amounts), stack, included=True) == (10000, stack, amounts)


@seed(1)
@settings(max_examples=60, deadline=None)
@given(st.integers(0, 10**6), mixes, st.booleans(), st.lists(st.integers(0, 100), max_size=4))
def test_any_number_of_refunds_leaves_no_part_below_zero_and_none_over(amount, mix, included, cuts):
    sold = charge(amount, 0, mix, included)
    assert sold.total == amount + (0 if included else sold.tax)
    left = sold.taxes
    for percent in [*cuts, 100]:
        net, tax = sum(each.net for each in left), sum(each.tax for each in left)
        back = parts.fit(left, net * percent // 100, tax * percent // 100)
        assert sum(each.tax for each in back) == tax * percent // 100
        left = parts.added([*left, *parts.negated(back)])
        assert all(min(each.net, *each.amounts, 0) == 0 for each in left)
    assert not any(each.net or any(each.amounts) for each in left)
