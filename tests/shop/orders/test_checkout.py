import pytest

from shop.accounts.shopper import Shopper
from shop.carts import coupons
from shop.carts import services as carts
from shop.core.models import Shop
from shop.orders import checkout, closing, funds
from shop.orders.checkout import Choices
from shop.orders.models import Order
from shop.payments import charges, sandbox, sources
from shop.sales.models import Product, Variant
from tests.shop import factories as make
from tests.shop.trade import balance, by_customer, in_stock, refunds_of, refused, text

pytestmark = [pytest.mark.usefixtures("books"), pytest.mark.postgres]


def filled(user, *variants, code=None):
    shopper = user if isinstance(user, Shopper) else Shopper(user)
    for variant in variants:
        carts.add(shopper, variant.pk)
    if code:
        coupons.apply(shopper, [code])
    return shopper


def test_a_paid_order_takes_stock_and_deposit_and_tells_everyone(later, mailoutbox):
    owner, user, variant = make.owner(), make.customer(), make.variant("19.99", 5)
    order = make.order(user, {variant: 2})
    assert (order.status, balance(user), in_stock(variant)) == ("confirmed", "960.02", 3)
    assert carts.count(Shopper(user)) == 0
    later()
    assert sorted(mail.to[0] for mail in mailoutbox) == [user.email, owner.email]


def test_an_order_keeps_what_was_bought_as_it_was_sold():
    user = make.customer()
    order = make.order(user, {make.variant("50.00", name="Mug"): 1})
    Product.objects.update(name="Cup")
    Variant.objects.update(regular_price=9900)
    user.addresses.all().delete()
    order.refresh_from_db()
    line = order.lines.get()
    assert (line.name, text(line.unit_price), order.city) == ("Mug", "50.00", "Portland")


def test_a_discount_is_rounded_once_and_the_deposit_pays_its_part():
    make.coupon("QUARTER", percent=25)
    prices = ["33.33", "49.99", "19.99", "49.69"]
    shopper = filled(make.customer(), *map(make.variant, prices), code="QUARTER")
    order = checkout.place(shopper, Choices("card", from_deposit=5000))
    assert (text(order.subtotal), text(order.due)) == ("153.00", "64.75")
    assert text(funds.payments_of(order).last().amount) == "64.75"


def test_a_deposit_that_is_too_low_changes_nothing():
    variant = make.variant("50.00")
    shopper = filled(make.customer("49.99"), variant)
    with refused("deposit_too_low"):
        checkout.place(shopper, Choices("deposit"))
    assert (carts.count(shopper), in_stock(variant), Order.objects.count()) == (1, 100, 0)


def test_an_order_that_costs_nothing_is_confirmed_with_no_payment():
    make.coupon("FREE", percent=100)
    order = checkout.place(filled(make.customer("0"), make.variant(), code="FREE"), Choices("card"))
    assert (order.status, funds.payments_of(order).count()) == ("confirmed", 0)


def test_a_quote_whose_price_has_moved_is_not_bought():
    shopper = filled(make.customer(), make.variant("50.00"))
    seen = checkout.quote(shopper, Choices("deposit")).fingerprint
    Variant.objects.update(regular_price=5001)
    with refused("changed"):
        checkout.place(shopper, Choices("deposit"), seen)


def test_a_single_use_code_is_held_by_an_unpaid_order_until_it_expires(later):
    make.coupon("ONCE", percent=10, total_limit=1)
    variant = make.variant()
    first, second = (filled(make.customer(), variant, code="ONCE") for _ in range(2))
    checkout.place(first, Choices("card"))
    with refused("coupon_refused"):
        checkout.place(second, Choices("card"))
    later(minutes=61)
    assert text(checkout.place(second, Choices("card")).discount) == "5.00"


def test_signing_out_does_not_renew_a_coupon():
    make.coupon("HELLO", percent=10, customer_limit=1)
    user, variant = make.customer(), make.variant()
    checkout.place(filled(user, variant, code="HELLO"), Choices("deposit"))
    guest = filled(Shopper(guest="g"), variant, code="HELLO")
    with refused("coupon_refused"):
        checkout.place(guest, Choices("card", new_address=make.ADDRESS, email=user.email.upper()))


def test_an_unpaid_order_holds_its_stock_and_then_gives_everything_back(later):
    user, variant = make.customer(), make.variant("50.00", 5)
    order = make.order(user, {variant: 2}, "card", from_deposit=3000)
    later(minutes=59)
    assert (in_stock(variant), balance(user)) == (3, "970.00")
    later(minutes=2)
    order.refresh_from_db()
    assert (order.status, in_stock(variant), balance(user)) == ("expired", 5, "1000.00")
    assert not order.documents.exists()


def test_money_that_comes_after_the_order_expired_goes_back(later):
    order = make.order(make.customer(), {make.variant("50.00"): 1}, "card")
    later(days=1)
    sandbox.pay(funds.payments_of(order).get())
    order.refresh_from_db()
    assert (order.status, refunds_of(order)) == ("expired", [("50.00", "Play-money card")])


def test_a_payment_that_was_given_up_but_succeeds_is_the_one_that_goes_back(later):
    user = make.customer()
    order = make.order(user, {make.variant("50.00"): 1}, "card")
    card = funds.payments_of(order).get()
    by_customer(order, funds.pay, sources.choose(user, "deposit"))
    sandbox.pay(card)
    assert (balance(user), refunds_of(order)) == ("950.00", [("50.00", "Play-money card")])


def test_a_declined_card_leaves_the_order_open_to_be_paid_another_way(later, mailoutbox):
    user = make.customer()
    bad = sandbox.save_method(user, declines=True)
    order = make.order(user, {make.variant(): 1}, "saved", saved_method=bad.pk)
    later()
    assert "Payment failed" in mailoutbox[-1].subject
    by_customer(order, funds.pay, sources.choose(user, "deposit"))
    later(days=1)
    order.refresh_from_db()
    assert order.status == "confirmed"


def test_a_bank_transfer_waits_for_staff_whose_name_goes_into_the_history(later, mailoutbox):
    Shop.current()
    Shop.objects.update(bank_details="IBAN XX00 1234")
    order, owner = make.order(make.customer(), {make.variant(): 1}, "bank_transfer"), make.owner()
    later(days=6)
    assert any("IBAN XX00 1234" in each.body for each in mailoutbox if order.email in each.to)
    charges.mark_received(funds.payments_of(order).get(), owner)
    order.refresh_from_db()
    assert (order.status, order.history.last().by) == ("confirmed", owner)


def test_nobody_can_hold_stock_with_unpaid_orders_without_end():
    variant = make.variant()
    guest = {"new_address": make.ADDRESS, "email": "guest@example.com"}
    for number in range(30):
        shopper = Shopper(guest=f"g{number}", client="192.0.2.1")
        placed = make.order(shopper, {variant: 1}, "card", **guest)
        by_customer(placed, closing.close, placed.Status.CANCELLED)
    with refused("throttled"):
        make.order(Shopper(guest="more", client="192.0.2.1"), {variant: 1}, "card", **guest)


def test_trying_a_card_keeps_the_time_that_was_given_for_a_transfer(later):
    Shop.objects.filter(pk=Shop.current().pk).update(bank_details="Bank")
    user = make.customer()
    order = make.order(user, {make.variant(): 1}, "bank_transfer")
    deadline = order.expires
    by_customer(order, funds.pay, sources.choose(user, "card"))
    later(days=6)
    order.refresh_from_db()
    assert (order.status, order.expires) == ("unpaid", deadline)
    later(days=1, minutes=1)
    order.refresh_from_db()
    assert order.status == "expired"


def test_a_coupon_that_saves_nothing_is_left_for_another_order():
    make.shipping("5.00", free_above="100.00")
    user, thing = make.customer(), make.variant("60.00")
    coupon = make.coupon("SHIP", customer_limit=1)

    def order_with_it(quantity):
        carts.add(Shopper(user), thing.pk, quantity)
        coupons.apply(Shopper(user), ["SHIP"])
        return make.order(user, {})

    assert (order_with_it(2).savings, coupon.uses.count()) == ({}, 0)
    assert (order_with_it(1).savings, coupon.uses.count()) == ({"SHIP": 500}, 1)
