import pytest

from shop.accounts.shopper import Shopper
from shop.carts import coupons
from shop.carts import services as carts
from shop.coupons.models import Use
from shop.payments import sandbox, sources
from shop.refunds.cancellations import Credit, cancel, refund
from tests.shop import factories as make
from tests.shop.trade import (
    balance,
    by_customer,
    by_staff,
    in_stock,
    line_ids,
    refunds_of,
    refused,
    text,
)

pytestmark = [pytest.mark.usefixtures("books"), pytest.mark.postgres]


def test_cancelling_gives_back_money_deposit_coupon_and_stock_once(later):
    user, variant = make.customer(), make.variant("100.00", 5)
    sandbox.save_method(user, "Visa")
    make.coupon("ONCE", percent=10, total_limit=1)
    carts.add(Shopper(user), variant.pk)
    coupons.apply(Shopper(user), ["ONCE"])
    order = make.order(user, {}, "saved", from_deposit=3000)
    later()
    by_customer(order, cancel, "No longer needed")
    with refused("order_closed"):
        by_customer(order, cancel)
    assert refunds_of(order) == [("30.00", "Deposit"), ("60.00", "Visa")]
    assert (balance(user), in_stock(variant), Use.objects.count()) == ("1000.00", 5, 0)
    assert order.cancel_reason == "No longer needed"


def test_a_card_payment_can_go_back_to_the_deposit(later):
    user = make.customer("0")
    sandbox.save_method(user)
    order = make.order(user, {make.variant("50.00"): 1}, "saved")
    later()
    by_customer(order, cancel, "", sources.choose(user, "deposit"))
    assert balance(user) == "50.00"


def test_units_cannot_be_refunded_twice():
    cheap = make.variant("1.00", 10)
    order = make.order(make.customer(), {make.variant("100.00"): 1, cheap: 2})
    both = Credit({line_ids(order)[1]: 2}, restock=True)
    by_staff(order, refund, both)
    with refused("over_refund"):
        by_staff(order, refund, both)
    assert (in_stock(cheap), refunds_of(order)) == (10, [("2.00", "Deposit")])


@pytest.mark.parametrize(("restock", "left"), [(True, 100), (False, 99)])
def test_cancelling_does_not_restock_a_unit_that_was_refunded(restock, left):
    user, variant = make.customer(), make.variant(in_stock=100)
    order = make.order(user, {variant: 1, make.variant(): 1})
    by_staff(order, refund, Credit({line_ids(order)[0]: 1}, restock=restock))
    by_staff(order, cancel)
    assert (in_stock(variant), balance(user)) == (left, "1000.00")


def test_refunding_the_last_unit_before_it_ships_cancels_the_order_and_its_delivery():
    make.shipping("5.00")
    user, variant = make.customer(), make.variant(in_stock=100)
    order = make.order(user, {variant: 1})
    by_staff(order, refund, Credit({line_ids(order)[0]: 1}, restock=True))
    with refused("order_closed"):
        by_staff(order, cancel)
    assert (order.status, in_stock(variant), balance(user)) == ("cancelled", 100, "1000.00")


def test_staff_can_refund_any_amount_that_is_left_and_no_more():
    make.tax("20")
    order = make.order(make.customer(), {make.variant("50.00"): 1})
    by_staff(order, refund, Credit(amount=1200))
    assert text(order.documents.last().tax) == "-2.00"
    with refused("over_refund"):
        by_staff(order, refund, Credit(amount=4801))
    by_staff(order, refund, Credit(amount=4800))
    assert sum(document.tax for document in order.documents.all()) == 0


def test_goodwill_does_not_shrink_what_a_unit_gives_back():
    order = make.order(make.customer(), {make.variant("60.00"): 1, make.variant("40.00"): 1})
    by_staff(order, refund, Credit(amount=1000))
    for line in line_ids(order):
        by_staff(order, refund, Credit({line: 1}))
    assert [amount for amount, _ in refunds_of(order)] == ["10.00", "60.00", "30.00"]


def test_an_amount_on_top_of_items_is_given_in_full_or_refused():
    order = make.order(make.customer(), {make.variant("50.00"): 1, make.variant("5.00"): 1})
    units = {line_ids(order)[0]: 1}
    with refused("over_refund") as refusal:
        by_staff(order, refund, Credit(units, amount=2000))
    assert "$5.00" in refusal.value.message
    by_staff(order, refund, Credit(units, amount=500))
    assert refunds_of(order) == [("55.00", "Deposit")]
