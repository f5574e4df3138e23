from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shop.coupons.offers import Offer
from shop.pricing.destinations import Destination
from shop.pricing.lines import Bill, Charge, Item, Rate, spelled_out
from shop.pricing.services import best, price
from shop.pricing.tax.parts import Taxation, unnamed

STANDARD = Rate(1, "Standard", 500)
EXPRESS = Rate(2, "Express", 1500)
FREE_FROM_75 = Rate(1, "Standard", 500, free_above=7500)
WRAP = Item(None, None, "Gift wrap", 400, 1, fee="wrap")


def by(*rates, tax=0, includes_tax=False, lines=1):
    return Destination(
        rates, Taxation([unnamed(Decimal(tax))] * lines, unnamed(Decimal(tax))), includes_tax
    )


def items(*prices, **fields):
    return [Item(n, n, f"Thing {n}", each, 1, **fields) for n, each in enumerate(prices, 1)]


def offer(code="OFF", products=(1, 2, 3), **terms):
    kind = "percent" if "percent" in terms else "amount" if "amount" in terms else "free_shipping"
    return Offer(code, kind, products, **terms)


def discounts(bill):
    return [charge.discount for _, charge in bill.lines]


def test_ten_off_three_equal_lines_is_shared_to_the_cent():
    assert discounts(price(items(10000, 10000, 10000), [offer(amount=1000)])) == [334, 333, 333]


def test_a_percent_stops_at_its_cap():
    assert price(items(10000), [offer(percent=Decimal(50), cap=2000)]).discount == 2000


def test_an_amount_never_takes_more_than_the_lines_it_covers():
    assert discounts(price(items(300, 9000), [offer(amount=1000, products=(1,))])) == [300, 0]


def test_the_minimum_spend_counts_only_what_the_coupon_covers():
    bill = price(items(3000, 9000), [offer(amount=500, minimum_spend=5000, products=(1,))])
    assert bill.refusals == {"OFF": "Spend $20.00 more on what OFF covers."}


def test_an_exclusive_coupon_does_not_combine():
    bill = price(items(5000), [offer("A", amount=500), offer("B", amount=300, stackable=True)])
    assert (bill.savings, list(bill.refusals)) == ({"B": 300}, ["A"])


@pytest.mark.parametrize(
    ("includes_tax", "tax", "total"), [(False, 1900, 11400), (True, 1583, 9500)]
)
def test_tax_is_on_what_is_paid_for_goods_and_shipping(includes_tax, tax, total):
    to = by(STANDARD, tax=20, includes_tax=includes_tax)
    bill = price(items(10000), [offer(amount=1000)], to)
    assert (bill.tax, bill.total) == (tax, total)


def test_a_fee_is_taxed_but_earns_no_discount_and_no_free_shipping():
    offers = [offer(percent=Decimal(50), minimum_spend=7500)]
    bill = price([*items(7400), WRAP], offers, by(FREE_FROM_75, tax=10, lines=2))
    assert (bill.subtotal, bill.discount, bill.shipping, bill.tax) == (7800, 0, 500, 830)
    assert discounts(price([*items(7500), WRAP], offers)) == [3750, 0]


def test_free_shipping_is_earned_by_what_is_paid_after_discounts():
    to = by(FREE_FROM_75)
    assert price(items(7500), [], to).shipping == 0
    assert price(items(7500), [offer(amount=1)], to).shipping == 500


def test_a_free_shipping_coupon_pays_for_standard_delivery_only():
    to = by(EXPRESS, STANDARD)
    assert price(items(1000), [offer()], to).total == 1000
    assert price(items(1000), [offer()], to, EXPRESS.id).total == 2000


def test_the_best_choice_explains_every_coupon_that_it_leaves_out():
    offers = [
        offer("TEN", percent=Decimal(10), stackable=True),
        offer("SHIP", stackable=True),
        offer("SHIP2", stackable=True),
        offer("ALONE", amount=1200),
        offer("BIG", amount=5000, minimum_spend=20000),
    ]
    bill = best(items(10000), offers, by(STANDARD))
    assert bill.discount == 1500
    assert len(bill.savings) == 2
    assert set(bill.savings) | set(bill.refusals) == {each.code for each in offers}
    assert "cannot be combined" in bill.refusals["ALONE"]


carts = st.lists(st.integers(0, 20000), min_size=1, max_size=3).map(lambda prices: items(*prices))
terms = st.one_of(
    st.fixed_dictionaries({"amount": st.integers(1, 20000)}),
    st.fixed_dictionaries(
        {"percent": st.decimals(1, 100, places=2), "cap": st.none() | st.integers(1, 5000)}
    ),
    st.just({}),
)
coupons = st.lists(
    st.tuples(terms, st.booleans(), st.sets(st.integers(1, 3), min_size=1)), max_size=5
).map(
    lambda rows: [
        offer(f"C{n}", tuple(products), stackable=stackable, **each)
        for n, (each, stackable, products) in enumerate(rows)
    ]
)
taxes = st.fixed_dictionaries({"tax": st.decimals(0, 30, places=3), "includes_tax": st.booleans()})


@given(carts, coupons, taxes)
def test_a_bill_adds_up_and_no_line_goes_below_zero(goods, offers, tax):
    cart = [*goods, WRAP]
    to = by(FREE_FROM_75, lines=len(cart), **tax)
    bill = price(cart, offers, to)
    added_tax = 0 if to.includes_tax else bill.tax
    assert bill.total == bill.subtotal + bill.shipping - bill.discount + added_tax
    assert all(0 <= charge.tax <= charge.total for _, charge in bill.lines)


@given(carts, coupons, taxes)
def test_no_valid_combination_costs_less_than_the_best(cart, offers, tax):
    to = by(FREE_FROM_75, lines=len(cart), **tax)
    subsets = [
        [each for n, each in enumerate(offers) if mask >> n & 1] for mask in range(2 ** len(offers))
    ]
    bills = [price(cart, subset, to) for subset in subsets]
    assert best(cart, offers, to).total == min(bill.total for bill in bills if not bill.refusals)


def test_a_bill_is_spelled_out_as_stored_approvals_have_it():
    wrap, post = Item(None, None, "Wrap", 400, 2, fee="wrap"), Rate(1, "Post", 500, free_above=9000)
    bill = Bill([(wrap, Charge(0, Decimal("10.0"), 80, 880))], post, rates=[post], savings={"A": 1})
    assert spelled_out(bill) == (
        "Bill(lines=[(Item(variant_id=None, product_id=None, name='Wrap', unit_price=400, "
        "quantity=2, options='', sku='', grams=0, tax_class='standard'), "
        "Charge(discount=0, tax_rate=Decimal('10.0'), tax=80, total=880))], "
        "rate=Rate(id=1, name='Post', price=500), "
        "delivery=Charge(discount=0, tax_rate=Decimal('0'), tax=0, total=0), "
        "rates=[Rate(id=1, name='Post', price=500)], includes_tax=False, savings={'A': 1}, "
        "refusals={})"
    )
