from collections import Counter
from decimal import Decimal
from itertools import combinations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shop.coupons.offers import Offer
from shop.pricing import buy_get, reach
from shop.pricing.lines import Item
from shop.pricing.services import best, price
from tests.shop.pricing.test_price import FREE_FROM_75, STANDARD, by, discounts, items, offer, taxes

seeded = settings(max_examples=80, derandomize=True, deadline=None)


def cart(*lines):
    return [Item(n, n, f"Thing {n}", *each) for n, each in enumerate(lines, 1)]


def deal(buy=1, get=1, products=(1, 2, 3), percent=100, code="DEAL", **terms):
    quantities = {"buy_quantity": buy, "get_quantity": get}
    return Offer(code, "buy_get", products, percent=Decimal(percent), **quantities, **terms)


@pytest.mark.parametrize(
    ("lines", "terms", "saving"),
    [
        ([(1000, 1)], deal(), 0),
        ([(1000, 5)], deal(), 2000),
        ([(1000, 999)], deal(2, 1), 333_000),
        ([(1000, 6)], deal(order_limit=2), 2000),
        ([(1000, 3)], deal(2, 2), 1000),
        ([(3000, 1), (1000, 1), (2000, 1)], deal(2, 1), 1000),
        ([(999, 2)], deal(percent=50), 500),
        ([(1000, 2), (5000, 3)], deal(products=(1,), get_products=(2,)), 10000),
        ([(1000, 4)], deal(products=(1,), get_products=()), 0),
        # The cheap one is needed to earn it, so the dear one is given.
        ([(1000, 1), (5000, 1)], deal(products=(1,), get_products=(1, 2)), 5000),
        # A free sample neither earns it nor uses it up.
        ([(0, 1), (1000, 1)], deal(), 0),
        ([(0, 1), (1000, 2)], deal(), 1000),
    ],
)
def test_buy_x_get_y_gives_the_cheapest_units(lines, terms, saving):
    assert price(cart(*lines), unasked=[terms]).discount == saving


def test_what_is_given_is_shared_with_what_earned_it_and_with_nothing_else():
    terms = deal(products=(1,), get_products=(2,))
    assert discounts(price(items(10000, 2000, 700), [terms])) == [1667, 333, 0]


def test_a_unit_is_in_one_buy_x_get_y_and_a_percent_comes_off_the_rest():
    offers = [deal(2, 1, code="A", stackable=True), deal(code="B", stackable=True)]
    offers.append(offer("TEN", percent=Decimal(10), stackable=True))
    assert price(cart((1000, 3)), unasked=offers).savings == {"A": 1000, "TEN": 200}


def test_a_gift_card_is_never_discounted_and_earns_nothing():
    goods = [*items(1000), Item(2, 2, "Gift card", 9000, 2, gift_card=True)]
    assert price(goods, unasked=[deal(), offer(amount=500, minimum_spend=2000)]).discount == 0
    assert discounts(price(goods, [offer(percent=Decimal(10))])) == [100, 0]


JOINS = {"stackable": True}


@pytest.mark.parametrize(
    ("code", "automatic", "savings"),
    [
        ({"amount": 500}, {"amount": 900}, {"AUTO": 900}),
        ({"amount": 900}, {"amount": 500}, {"CODE": 900}),
        ({"amount": 500}, {"amount": 500}, {"CODE": 500}),
        ({"amount": 500} | JOINS, {"amount": 900}, {"AUTO": 900}),
        ({"amount": 500} | JOINS, {"amount": 900} | JOINS, {"CODE": 500, "AUTO": 900}),
        ({"amount": 499}, {}, {"AUTO": 500}),
        ({"amount": 500}, {"amount": 900, "minimum_spend": 9000}, {"CODE": 500}),
    ],
)
def test_a_code_and_an_automatic_discount_combine_or_the_better_wins(code, automatic, savings):
    unasked = [offer("AUTO", **automatic)]
    bill = price(items(5000), [offer("CODE", **code)], by(STANDARD), unasked=unasked)
    assert (bill.savings, bill.refusals) == (savings, {})


def test_an_automatic_discount_is_left_out_where_it_would_cost_more_in_shipping():
    offers = [offer("A", amount=300, stackable=True), offer("B", amount=200, stackable=True)]
    bill = price(items(7800), [], by(FREE_FROM_75), unasked=offers)
    assert (bill.savings, bill.total) == ({"A": 300}, 7500)


def test_the_best_codes_are_chosen_with_the_automatic_discounts_in_mind():
    codes = [offer("ALONE", amount=1200), offer("JOINS", amount=500, stackable=True)]
    bill = best(items(10000), codes, None, [offer("AUTO", amount=1000, stackable=True)])
    assert (bill.savings, list(bill.refusals)) == ({"AUTO": 1000, "JOINS": 500}, ["ALONE"])


some = st.sets(st.integers(1, 3), min_size=1).map(tuple)
carts = st.lists(st.tuples(st.integers(0, 4000), st.integers(1, 4)), min_size=1, max_size=3).map(
    lambda lines: cart(*lines)
)
deals = st.builds(
    deal,
    st.integers(1, 3),
    st.integers(1, 2),
    some,
    st.sampled_from([100, 50, 33]),
    get_products=st.none() | some,
    order_limit=st.none() | st.integers(1, 2),
    stackable=st.booleans(),
)
plain = st.lists(
    st.tuples(
        st.sampled_from([{}, {"amount": 150}, {"amount": 2500}, {"percent": Decimal("12.5")}]),
        some,
        st.booleans(),
    ),
    max_size=4,
).map(
    lambda rows: [
        offer(f"C{n}", products, stackable=stackable, **terms)
        for n, (terms, products, stackable) in enumerate(rows)
    ]
)


@seeded
@given(carts, deals)
def test_no_way_of_pairing_units_gives_more_of_them_or_cheaper_ones(goods, terms):
    units = buy_get.units_of(goods)
    ways = []
    for counts in product(*(range(units[at] + 1) for at in units)):
        taken = +Counter(dict(zip(units, counts, strict=True)))
        times = -(-taken.total() // terms.get_quantity)
        left = sum(n for at, n in (units - taken).items() if goods[at].product_id in terms.covers)
        if (
            all(goods[at].product_id in terms.gives for at in taken)
            and left >= times * terms.buy_quantity
            and times <= (terms.order_limit or times)
        ):
            ways.append((-taken.total(), sum(goods[at].unit_price * n for at, n in taken.items())))
    match = buy_get.match(goods, terms, units)
    worth = sum(goods[at].unit_price * n for at, n in match.given.items())
    assert (-match.given.total(), worth) == min(ways)
    assert match.units <= units


@seeded
@given(carts, deals, plain, taxes)
def test_promotions_add_up_and_price_the_same_when_the_order_is_priced_again(goods, one, more, tax):
    to = by(FREE_FROM_75, lines=len(goods), **tax)
    bill = price(goods, [], to, unasked=[one, *more])
    added_tax = 0 if to.includes_tax else bill.tax
    assert bill.total == bill.subtotal + bill.shipping - bill.discount + added_tax
    assert all(0 <= cost.discount <= item.subtotal for item, cost in bill.lines)
    assert not bill.refusals
    assert len(bill.offers) < 2 or all(each.stackable for each in bill.offers)
    kept = [Offer.from_json(each.to_json()) for each in bill.offers if bill.savings[each.code]]
    again = price(goods, kept, to)
    assert (again.lines, again.total) == (bill.lines, bill.total)


@seeded
@given(carts, deals, plain)
def test_no_allowed_mix_of_promotions_costs_less_than_the_one_given(goods, one, more):
    to, every = by(FREE_FROM_75, lines=len(goods)), [one, *more]
    bills = [price(goods, mix, to) for size in range(6) for mix in combinations(every, size)]
    least = min(bill.total for bill in bills if not bill.refusals)
    assert price(goods, [], to, unasked=every).total == least


@seeded
@given(carts, st.integers(1, 3), st.integers(1, 3))
def test_what_is_said_to_be_free_costs_nothing_more(goods, buy, get):
    terms = deal(buy, get)
    bill = price(goods, unasked=[terms])
    for step in reach.steps(bill, [terms]):
        item = reach.cheapest_given(goods, terms)
        more = Item(9, item.product_id, "More", item.unit_price, step.to_get or step.to_buy)
        after = price([*goods, more], unasked=[terms])
        assert after.total == bill.total if step.to_get else after.discount > bill.discount
