"""Adding, removing and replacing an order's items. Every amount is worked out beside it."""

import pytest

from shop.accounts.models import Address
from shop.accounts.shopper import Shopper
from shop.carts import coupons
from shop.carts import services as carts
from shop.orders import amendments, deliveries
from shop.payments import sandbox, sources
from shop.pricing.fees import Fee
from shop.pricing.models import TaxRate
from shop.refunds.cancellations import Credit, cancel, cancel_items, refund
from shop.sales.models import Variant
from tests.shop import factories as make
from tests.shop.trade import balance, by_customer, by_staff, in_stock, line_ids, refused, text

pytestmark = [pytest.mark.usefixtures("books"), pytest.mark.postgres]


@pytest.fixture
def user(db):
    return make.customer("1000.00")


def with_coupon(user, code, quantities):
    for variant, quantity in quantities.items():
        carts.add(Shopper(user), variant.pk, quantity)
    coupons.apply(Shopper(user), [code])
    return make.order(user, {})


def documents(order):
    return [(text(each.total), text(each.tax)) for each in order.documents.all()]


def contents(order):
    return [(line.name, line.to_ship) for line in order.goods if line.to_ship]


def test_a_customer_cancels_one_item_and_gets_back_its_price_and_tax(user):
    make.tax("10")
    shirt, mug = make.variant("30.00", 5, name="Shirt"), make.variant("12.00", 5, name="Mug")
    order = make.order(user, {shirt: 1, mug: 2})
    by_customer(order, cancel_items, {line_ids(order)[1]: 1})
    # 54.00 + 5.40 becomes 42.00 + 4.20.
    assert documents(order) == [("59.40", "5.40"), ("-59.40", "-5.40"), ("46.20", "4.20")]
    assert (balance(user), in_stock(mug)) == ("953.80", 4)
    assert contents(order) == [("Shirt", 1), ("Mug", 1)]


def test_cancelling_an_item_gives_up_the_coupon_and_free_shipping_that_it_earned(user):
    make.shipping("5.00", free_above="70.00")
    make.coupon("BIG", amount="20.00", minimum_spend="100.00")
    order = with_coupon(user, "BIG", {make.variant("60.00"): 1, make.variant("40.00"): 1})
    by_customer(order, cancel_items, {line_ids(order)[1]: 1})
    assert (text(order.total), balance(user)) == ("65.00", "935.00")
    said = [each.text for each in order.history.all()]
    assert "BIG no longer applies: the order is below its minimum spend." in said
    assert "Shipping now costs $5.00." in said


def test_cancelling_the_last_item_cancels_the_order_with_its_shipping(user):
    make.shipping("5.00")
    order = make.order(user, {make.variant(): 2})
    by_customer(order, cancel_items, {line_ids(order)[0]: 2}, "Too dear")
    assert (order.status, order.cancel_reason, balance(user)) == (
        "cancelled",
        "Too dear",
        "1000.00",
    )


def test_an_added_product_has_todays_price_and_its_own_tax_and_the_rest_stays_as_sold(user):
    make.tax("10"), make.tax("5", tax_class="food")
    shirt, tea = make.variant("30.00"), make.variant("8.00", 5, tax_class="food")
    order = make.order(user, {shirt: 1})
    Variant.objects.filter(pk=shirt.pk).update(regular_price=9900)
    TaxRate.objects.filter(tax_class="standard").update(percent=20)
    by_staff(order, amendments.edit, {}, {tea.pk: 2})
    # 33.00, and 16.00 + 0.80.
    assert (documents(order)[-1], order.due, in_stock(tea)) == (("49.80", "3.80"), 0, 3)


def test_the_orders_coupon_covers_an_added_product_unless_it_excludes_it(user):
    shirt, mug, card = make.variant("30.00"), make.variant("10.00"), make.variant("20.00")
    make.coupon("TEN", percent=10, excluded_products=[card.product])
    order = with_coupon(user, "TEN", {shirt: 1})
    by_staff(order, amendments.edit, {}, {mug.pk: 1, card.pk: 1})
    assert [text(line.total) for line in order.goods] == ["27.00", "9.00", "20.00"]


def test_another_size_in_place_of_the_first_keeps_its_sale_price(user):
    old = make.variant("50.00", sale_price=3000)
    new = make.variant("50.00", of=old, sale_price=3000)
    order = make.order(user, {old: 1})
    Variant.objects.update(sale_price=None)
    by_staff(order, amendments.edit, {line_ids(order)[0]: 1}, {new.pk: 2})
    assert sorted(text(line.total) for line in order.goods) == ["30.00", "50.00"]


def test_staff_replace_an_item_after_a_refund_and_while_it_is_being_prepared(user):
    make.tax("10")
    shirt, mug = make.variant("20.00", 9, name="Shirt"), make.variant("12.00", 9, name="Mug")
    order = make.order(user, {shirt: 3})
    by_staff(order, refund, Credit({line_ids(order)[0]: 1}, amount=300))
    by_staff(order, deliveries.prepare)
    with refused("too_late"):
        by_customer(order, cancel_items, {line_ids(order)[0]: 1})
    by_staff(order, amendments.edit, {line_ids(order)[0]: 1}, {mug.pk: 1})
    # A shirt at 22.00 and a mug at 13.20, less the 3.00 of goodwill.
    assert (text(order.held), order.due, order.status) == ("32.20", 0, "preparing")
    assert (contents(order), in_stock(shirt)) == ([("Shirt", 1), ("Mug", 1)], 8)
    by_staff(order, amendments.change_address, Address(**make.ADDRESS | {"line1": "2 Elm"}))
    by_staff(order, cancel)
    assert balance(user) == "1000.00"


@pytest.mark.parametrize(("added", "held"), [(0, "30.00"), (1, "50.00")])
def test_what_was_refunded_for_an_item_is_not_refunded_again_when_it_is_removed(user, added, held):
    order = make.order(user, {make.variant("30.00"): 1, make.variant("20.00"): 1})
    scratched = line_ids(order)[1]
    by_staff(order, refund, Credit(amount=500, amount_for=scratched))
    other = {make.variant("20.00").pk: 1} if added else {}
    by_staff(order, amendments.edit, {scratched: 1}, other)
    assert (text(order.held), order.due, order.credited) == (held, 0, 0)


def test_a_replacement_that_is_not_paid_for_is_undone(user, later):
    shirt, coat = make.variant("20.00", 5, name="Shirt"), make.variant("90.00", 5)
    order = make.order(user, {shirt: 2})
    by_staff(order, deliveries.prepare)
    declined = sources.choose(user, "saved", sandbox.save_method(user, declines=True).pk)
    by_staff(order, amendments.edit, {line_ids(order)[0]: 2}, {coat.pk: 1}, declined)
    assert (text(order.due), in_stock(shirt), in_stock(coat)) == ("50.00", 5, 4)
    later(days=8)
    order.refresh_from_db()
    assert (contents(order), order.due, in_stock(shirt), in_stock(coat)) == (
        [("Shirt", 2)],
        0,
        3,
        5,
    )


def fees(goods, metadata):
    yield Fee("wrap", "Gift wrap", 200, sum(item.quantity for item in goods))
    if any(item.tax_class == "food" for item in goods):
        yield Fee("tin", "Deposit on the tin", 25)


def test_fees_follow_the_items_that_cause_them(user, settings):
    settings.SHOP_FEES = [f"{__name__}.fees"]
    order = make.order(user, {make.variant("10.00"): 2})
    by_staff(order, amendments.edit, {}, {make.variant("5.00", tax_class="food").pk: 1})
    assert text(order.held) == "31.25"
    by_customer(order, cancel_items, {order.goods[0].pk: 1, order.goods[1].pk: 1})
    assert (text(order.held), [line.fee for line in order.fees]) == ("12.00", ["wrap"])


def test_an_edit_that_cannot_be_made_changes_nothing(user):
    order = make.order(user, {make.variant(): 2})
    (line,) = line_ids(order)
    for code, remove, add in [
        ("required", {}, {}),
        ("quantity", {line: 3}, {}),
        ("not_found", {}, {10**6: 1}),
        ("out_of_stock", {line: 1}, {make.variant(in_stock=1).pk: 2}),
        ("not_for_sale", {}, {make.variant(is_active=False).pk: 1}),
    ]:
        with refused(code):
            by_staff(order, amendments.edit, remove, add)
    by_staff(order, deliveries.ship, deliveries.Tracking(), {line: 1})
    with refused("too_late"):
        by_staff(order, amendments.edit, {line: 1}, {})
    assert balance(user) == "900.00"
