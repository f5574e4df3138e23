import pytest

from shop.accounts.shopper import Shopper
from shop.carts import coupons
from shop.carts import services as carts
from shop.coupons import services as coupon_rules
from shop.orders import funds
from shop.payments import sandbox
from tests.shop import factories as make
from tests.shop.payments.trade import fresh
from tests.shop.trade import balance, in_stock

pytestmark = pytest.mark.usefixtures("books")


def unpaid(**limits):
    user, variant = make.customer("10.00"), make.variant("50.00", 3)
    coupon = make.coupon("ONCE", percent=10, **limits)
    carts.add(Shopper(user), variant.pk, 2)
    coupons.apply(Shopper(user), ["ONCE"])
    return make.order(user, {}, "card", from_deposit=1000), variant, coupon


def restore(api, order):
    return api(order.customer).post(f"/api/v1/orders/{order.pk}/restore-cart/")


def test_items_coupon_and_deposit_come_back_and_nothing_is_doubled(api):
    order, variant, _coupon = unpaid(customer_limit=1)
    carts.add(Shopper(order.customer), variant.pk)
    cart = restore(api, order).data
    assert (cart["count"], cart["total"]) == (2, "90.00")
    assert (fresh(order).status, in_stock(variant)) == ("cancelled", 3)
    assert balance(order.customer) == "10.00"


def test_a_paid_order_stays(api):
    order, *_rest = unpaid()
    sandbox.pay(funds.payments_of(order).last())
    assert restore(api, order).status_code == 409
    assert fresh(order).status == "confirmed"


@pytest.mark.parametrize(
    ("limit", "words"), [("customer_limit", "already used"), ("total_limit", "used up")]
)
def test_a_coupon_is_called_used_only_once_its_order_is_paid(limit, words):
    order, _variant, coupon = unpaid(**{limit: 1})
    assert "not paid yet" in coupon_rules.obstacles([coupon], order.customer)["ONCE"]
    sandbox.pay(funds.payments_of(order).last())
    assert words in coupon_rules.obstacles([coupon], order.customer)["ONCE"]


def test_it_is_held_to_its_preview(api):
    order, *_rest = unpaid()
    client, path = api(order.customer), f"/api/v1/orders/{order.pk}/restore-cart/"
    assert client.post(path, headers={"If-Match": '"another"'}).status_code == 412
    assert fresh(order).status == "unpaid"
    seen = client.post(f"{path}preview/")["ETag"]
    assert client.post(path, headers={"If-Match": seen}).status_code == 200
