"""A change moves the total only by what it changes."""

from random import Random

import pytest

from shop.accounts.models import Address
from shop.accounts.shopper import Shopper
from shop.carts import coupons
from shop.carts import services as carts
from shop.core.models import Shop
from shop.orders import amendments, deliveries, funds
from shop.orders.amendments import Swap
from shop.pricing.models import ShippingMethod, ShippingZone
from shop.refunds.cancellations import Credit, cancel, refund
from tests.shop import factories as make
from tests.shop.trade import balance, by_customer, by_staff, line_ids, refunds_of, text

pytestmark = [pytest.mark.usefixtures("books"), pytest.mark.postgres]


@pytest.fixture
def user(db):
    return make.customer("9000.00")


def sums(order):
    return order.subtotal, order.savings, order.shipping, order.tax, order.total, order.held


def move(order, **address):
    by_customer(order, amendments.change_address, Address(**make.ADDRESS | address))


def swap(order, line, variant, quantity=1):
    by_customer(order, amendments.swap, [Swap(line, variant.pk, quantity)])


def test_one_of_three_swapped_at_the_same_price_leaves_nothing_to_pay(user):
    make.tax("8.25")
    small = make.variant("15.00")
    order = make.order(user, {small: 3})
    swap(order, line_ids(order)[0], make.variant("15.00", of=small))
    assert (text(order.total), order.due, funds.payments_of(order).count()) == ("48.71", 0, 1)
    assert by_staff(order, deliveries.ship, deliveries.Tracking())


@pytest.mark.parametrize("seed", range(10))
def test_even_swaps_and_moves_that_keep_the_rates_never_move_the_total(user, seed):
    random = Random(seed)
    Shop.objects.filter(pk=Shop.current().pk).update(prices_include_tax=seed % 2)
    make.tax(f"{random.randint(1, 2700) / 100}")
    make.shipping("4.99", per_kg="1.11")
    make.coupon("PERCENT", percent="12.5", stackable=True)
    make.coupon("AMOUNT", amount="7.01", stackable=True)
    make.coupon("SHIP", stackable=True)
    sizes = {}
    for _ in range(2):
        first = make.variant(price := f"{random.randint(300, 4000) / 100}")
        others = [make.variant(price, of=first, grams=grams) for grams in (300, 900)]
        sizes[first.product_id] = [first, *others]
        for each in (first, others[0]):
            carts.add(Shopper(user), each.pk, random.randint(1, 5))
    coupons.apply(Shopper(user), random.sample(["PERCENT", "AMOUNT", "SHIP"], seed % 4))
    order = make.order(user, {})
    sold = sums(order)
    for region in ("CA", "TX", "WA"):
        line = random.choice(list(order.lines.all()))
        other = random.choice([v for v in sizes[line.product_id] if v.pk != line.variant_id])
        swap(order, line.pk, other, random.randint(1, line.quantity))
        assert sums(order) == sold
        move(order, region=region)
        assert sums(order) == sold
    assert (funds.payments_of(order).count(), refunds_of(order)) == (1, [])


def test_a_change_that_is_undone_restores_the_total(user):
    make.tax("8.25", region="OR"), make.tax("19", region="CA")
    small = make.variant("15.00")
    order = make.order(user, {small: 3})
    sold = sums(order)
    swap(order, line_ids(order)[0], make.variant("17.77", of=small))
    move(order, region="CA")
    swap(order, line_ids(order)[1], small)
    move(order, region="OR")
    assert sums(order) == sold


def test_shipping_stays_as_sold_within_its_zone_and_follows_another(user):
    make.shipping("5.00", countries=["US", "CA"]), make.shipping("20.00", "Abroad", ["DE"])
    order = make.order(user, {make.variant(): 1})
    ShippingMethod.objects.filter(name="Standard").update(price=900)
    paid = []
    for country, region in (("US", "TX"), ("CA", "ON"), ("DE", "")):
        move(order, country=country, region=region)
        paid.append(text(order.shipping))
    assert paid == ["5.00", "5.00", "20.00"]


def test_an_even_swap_needs_no_shipping_method_of_today(user):
    make.shipping("5.00")
    small = make.variant()
    order = make.order(user, {small: 1})
    ShippingZone.objects.update(countries=["DE"])
    swap(order, line_ids(order)[0], make.variant(of=small))
    assert text(order.total) == "55.00"


@pytest.mark.parametrize(("price", "held"), [("20.00", "41.00"), ("30.00", "52.00")])
def test_what_was_refunded_stays_refunded_through_a_swap(user, price, held):
    make.tax("10"), make.shipping("5.00")
    small = make.variant("20.00")
    order = make.order(user, {small: 3})
    by_staff(order, refund, Credit({line_ids(order)[0]: 1}, delivery=True, amount=300))
    swap(order, line_ids(order)[0], make.variant(price, of=small))
    assert (text(order.held), order.due) == (held, 0)
    assert [line.to_ship for line in order.lines.all()] == [1, 1]
    by_customer(order, cancel)
    assert balance(user) == "9000.00"


def test_a_move_charges_tax_only_on_what_is_still_to_come(user):
    make.tax("10", region="CA"), make.shipping("5.00")
    order = make.order(user, {make.variant("20.00"): 3})
    by_staff(order, refund, Credit({line_ids(order)[0]: 1}))
    move(order, region="CA")
    assert (text(order.held), text(order.documents.last().tax)) == ("49.50", "4.50")
