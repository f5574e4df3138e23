from django.db.models import F

from shop.accounts.shopper import Shopper
from shop.carts import contents, coupons
from shop.carts import services as carts
from shop.giftcards import services
from shop.giftcards.models import GiftCard
from shop.operations import audit
from shop.orders import checkout, funds, payment_changes, phone_orders, reorder
from shop.payments import sandbox, sources
from shop.refunds import cancellations
from shop.refunds.cancellations import Credit
from tests.shop import factories as make
from tests.shop.giftcards.cards import GUEST, issued, left_on, on_sale, spend
from tests.shop.trade import balance, by_customer, by_staff, line_ids, refunds_of, refused


def paid(order):
    sandbox.pay(funds.payments_of(order).last())
    order.refresh_from_db()
    return order


def test_a_card_pays_the_tax_and_shipping_too_and_keeps_the_rest():
    make.shipping("5.00"), make.tax("10")
    order = spend((card := issued("30.00")).code)
    assert (order.status, order.discount, order.tax, order.total) == ("confirmed", 0, 250, 2750)
    assert order.documents.get().paid_by == str(card)
    assert left_on(card) == "2.50"


def test_cards_pay_first_then_the_deposit_then_the_chosen_way():
    user, first, second = make.customer("10.00"), issued("30.00"), issued("5.00")
    carts.add(Shopper(user), make.variant("100.00").pk)
    coupons.apply(Shopper(user), [second.code, make.coupon("TEN", percent=10).code, first.code])
    order = make.order(user, {}, "card", from_deposit=1000)
    assert [each.amount for each in funds.payments_of(order)] == [3000, 500, 1000, 4500]


def test_a_card_that_is_too_small_cannot_pay_alone():
    with refused("gift_card_too_low"):
        spend((card := issued("5.00")).code)
    assert left_on(card) == "5.00"


def test_an_order_that_lapses_gives_it_back(later):
    order = spend((card := issued()).code, "50.00", "card")
    assert left_on(card) == "0.00"
    later(hours=2)
    order.refresh_from_db()
    assert (order.status, left_on(card)) == ("expired", "30.00")


def test_going_back_to_the_cart_puts_the_card_on_it_again():
    user, card = make.customer(), issued()
    reorder.restore_cart(Shopper(user), spend(card.code, "50.00", "card", user).pk)
    assert (contents.read(Shopper(user)).gift_cards, left_on(card)) == ([card], "30.00")


def test_a_refund_goes_to_the_card_first_and_never_becomes_other_money():
    user, card = make.customer("0"), issued()
    visa = sandbox.save_method(user)
    order = paid(spend(card.code, "20.00", "card", user, quantity=3))
    to_visa, to_deposit = sources.choose(user, "saved", visa.pk), sources.choose(user, "deposit")
    by_staff(order, cancellations.refund, Credit({line_ids(order)[0]: 1}), to_visa)
    assert refunds_of(order) == [("20.00", str(card))]
    by_customer(order, cancellations.cancel, "", to_deposit)
    assert (left_on(card), balance(user)) == ("30.00", "30.00")


def test_paying_another_way_leaves_what_the_card_paid():
    user, card = make.customer("100.00"), issued()
    order = paid(spend(card.code, "50.00", "card", user))
    by_customer(order, payment_changes.change_method, sources.choose(user, "deposit"))
    assert (left_on(card), balance(user), order.due) == ("0.00", "80.00", 0)


def test_a_card_never_pays_for_a_gift_card():
    user, card = make.customer("100.00"), issued("80.00")
    carts.add(Shopper(user), on_sale("50.00").pk)
    with refused("gift_card_refused"):
        coupons.apply(Shopper(user), [card.code])
    spend(card.code, "20.00", "deposit", user)
    assert (left_on(card), balance(user)) == ("60.00", "50.00")


def test_a_card_that_stopped_working_stops_the_checkout_until_it_is_removed():
    shopper, card = Shopper(guest="g"), issued()
    carts.add(shopper, make.variant().pk)
    coupons.apply(shopper, [card.code])
    services.set_status(card.pk, GiftCard.Status.DISABLED)
    with refused("gift_card_refused"):
        make.order(shopper, {}, "card", **GUEST)
    coupons.remove(shopper, card.ending)
    assert make.order(shopper, {}, "card", **GUEST).due == 5000


def test_a_balance_that_fell_since_the_quote_is_shown_again():
    shopper, card = Shopper(guest="g"), issued()
    carts.add(shopper, make.variant().pk)
    coupons.apply(shopper, [card.code])
    seen = checkout.quote(shopper, choices := checkout.Choices("card", **GUEST)).fingerprint
    spend(card.code, "1.00")
    with refused("changed"):
        checkout.place(shopper, choices, seen)


def test_a_guests_card_follows_the_cart_into_the_account():
    guest, customer, card = Shopper(guest="g"), Shopper(make.customer()), issued()
    carts.add(guest, make.variant().pk)
    coupons.apply(guest, [card.code])
    carts.merge(guest, customer)
    assert contents.read(customer).gift_cards == [card]


def test_staff_take_a_card_over_the_phone():
    card, items = issued(), {make.variant("50.00").pk: 1}
    wanted = phone_orders.PhoneOrder(items, coupons=[card.code], **GUEST)
    assert phone_orders.place(make.owner(), wanted).order.due == 2000


def test_a_card_goes_into_a_deposit_once():
    user, card = make.customer("1.00"), issued()
    services.redeem(user, card.code)
    with refused("gift_card_refused"):
        services.redeem(user, card.code)
    assert (balance(user), left_on(card)) == ("31.00", "0.00")


def test_the_audit_finds_a_balance_or_a_value_that_was_tampered_with():
    card = issued()
    for column in ("balance", "value"):
        GiftCard.objects.update(**{column: F(column) + 1})
        assert [each.split(" is ")[0] for each in audit.faults()] == [
            f"Gift card {card.pk}: {column}"
        ]
        GiftCard.objects.update(**{column: F(column) - 1})
