import csv

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from shop.accounts.shopper import Shopper
from shop.backoffice import earnings
from shop.carts import coupons
from shop.carts import services as carts
from shop.core.models import Shop
from shop.deposits import services as deposits
from shop.giftcards import reports as cards
from shop.giftcards.models import GiftCard
from shop.orders import amendments, export, funds, reports, search
from shop.orders.amendments import Swap
from shop.orders.models import Document, Order
from shop.payments import charges, disputes, refunds, sandbox, sources
from shop.payments.models import Dispute
from shop.privacy import erasure
from shop.refunds import cancellations, decisions, requests
from shop.refunds.cancellations import Credit
from shop.sales import stock
from shop.sales.export import products
from shop.sales.importing import checking
from shop.sales.models import Product, Variant
from tests.shop import factories as make
from tests.shop.giftcards.cards import GUEST, emailed_codes, left_on, on_sale, spend
from tests.shop.trade import balance, by_customer, by_staff, in_stock, line_ids, refused


@pytest.fixture
def user():
    return make.customer("200.00")


@pytest.fixture
def mixed(user):
    """A card of 50.00 and goods of 40.00, with 5.00 for shipping."""
    make.shipping("5.00")
    return make.order(user, {on_sale(): 1, make.variant("40.00"): 1})


def by_card():
    order = make.order(Shopper(guest="buyer"), {on_sale(): 1}, "card", **GUEST)
    sandbox.pay(payment := funds.payments_of(order).get())
    return order, payment, GiftCard.objects.get()


def dispute(payment, stage):
    disputes.record(payment, disputes.Report("dp_1", Dispute.Stage(stage), payment.amount))


@pytest.mark.parametrize("included", [False, True])
def test_it_is_never_taxed_discounted_weighed_or_counted_towards_free_shipping(user, included):
    Shop.objects.update(prices_include_tax=included)
    make.shipping("5.00", free_above="60.00", per_kg="1.00"), make.tax("25")
    make.coupon("BIG", amount="5.00", minimum_spend="60.00"), make.coupon("TEN", percent=10)
    for variant in (on_sale(grams=9000, sale_price=1), make.variant("40.00")):
        carts.add(Shopper(user), variant.pk)
    with refused("coupon_refused"):
        coupons.apply(Shopper(user), ["BIG"])
    coupons.apply(Shopper(user), ["TEN"])
    order = make.order(user, {})
    assert (order.discount, order.shipping, order.tax) == (400, 500, 820 if included else 1025)
    assert (order.goods[0].total, order.goods[0].tax) == (5000, 0)


def test_it_has_no_stock():
    variant = on_sale(in_stock=0)
    stock.count({variant.pk: 0})
    assert in_stock(variant) is None


def test_cards_alone_need_no_shipping_and_complete_once_paid(later, mailoutbox):
    make.shipping(countries=["FR"])
    to = {"email": "Kim@example.com", "name": "Kim", "message": "Happy birthday"}
    order = make.order(Shopper(guest="g"), {on_sale(): 2}, "bank_transfer", gift_to=to, **GUEST)
    owner, payments = make.owner(), funds.payments_of(order)
    charges.mark_received(payments.get(), owner, 6000)
    assert not GiftCard.objects.exists()
    for _ in range(2):
        charges.mark_received(payments.last(), owner)
    order.refresh_from_db()
    assert (order.status, order.outcome, order.total) == ("delivered", "", 10000)
    assert not search.to_ship(Order.objects.all())
    assert len(set(emailed_codes())) == GiftCard.objects.filter(balance=5000).count() == 2
    later()
    presents = [each for each in mailoutbox if each.to == ["kim@example.com"]]
    assert ["Sam Shopper has sent you" in each.subject for each in presents] == [True, True]
    assert "Happy birthday" in presents[0].body
    assert not any("on its way" in each.body for each in mailoutbox)


def test_money_that_comes_for_a_cancelled_order_issues_nothing(user):
    order = make.order(user, {on_sale(): 1}, "card")
    by_customer(order, cancellations.cancel)
    sandbox.pay(funds.payments_of(order).get())
    assert not GiftCard.objects.exists()


def test_it_is_not_sold_for_cash_on_delivery(user):
    with refused("payment_not_offered"):
        make.order(user, {on_sale(): 1}, "cash_on_delivery")
    order = make.order(user, {}, "card")
    with refused("payment_not_offered"):
        by_customer(order, funds.pay, sources.choose(user, "cash_on_delivery"))


def test_only_the_goods_ship_and_a_card_is_neither_added_nor_swapped(mixed):
    card = mixed.goods[0]
    for remove, add in [({card.pk: 1}, {}), ({}, {card.variant_id: 1})]:
        with refused("gift_card"):
            by_staff(mixed, amendments.edit, remove, add)
    assert (make.deliver(mixed).status, mixed.parcels.get().lines.count()) == ("delivered", 1)


def test_cancelling_takes_the_value_back(mixed, user):
    by_customer(mixed, cancellations.cancel)
    assert (left_on(GiftCard.objects.get()), balance(user)) == ("0.00", "200.00")


def test_what_was_spent_is_not_refunded_and_the_rest_can_be(user):
    order = make.order(user, {on_sale(): 1})
    spend(emailed_codes()[0], "20.00")
    for undo, *given in [[cancellations.cancel], [cancellations.refund, Credit(amount=3001)]]:
        with refused("gift_card_spent"):
            by_staff(order, undo, *given)
    by_staff(order, cancellations.refund, Credit(amount=3000))
    assert (left_on(GiftCard.objects.get()), balance(user)) == ("0.00", "180.00")


def test_of_several_cards_an_unspent_one_is_taken_back(user):
    order = make.order(user, {on_sale(): 2})
    spend(emailed_codes()[0], "20.00")
    by_staff(order, cancellations.refund, Credit({line_ids(order)[0]: 1}))
    assert [left_on(each) for each in GiftCard.objects.order_by("pk")] == ["30.00", "0.00"]


@pytest.mark.parametrize(
    "undo",
    [
        lambda order, goods: by_customer(order, cancellations.cancel_items, goods),
        lambda order, goods: by_staff(order, cancellations.refund, Credit(goods)),
        lambda order, goods: by_customer(order, requests.withdraw),
    ],
)
def test_a_spent_card_stays_when_the_goods_and_their_shipping_go_back(mixed, user, undo):
    card = GiftCard.objects.get()
    spend(emailed_codes()[0], "20.00")
    undo(mixed, {line_ids(mixed)[1]: 1})
    assert (mixed.status, mixed.outcome, balance(user)) == ("delivered", "", "150.00")
    assert left_on(card) == "25.00"


def test_goodwill_and_a_later_return_leave_the_card_whole(mixed, user):
    by_staff(make.deliver(mixed), cancellations.refund, Credit(amount=1000))
    request = by_customer(mixed, requests.request_return, {line_ids(mixed)[1]: 1})
    by_staff(mixed, decisions.receive, request.pk, restock=True)
    assert (left_on(GiftCard.objects.get()), balance(user)) == ("50.00", "150.00")


def test_the_time_to_withdraw_runs_from_the_email(user, later):
    first, second = (make.order(user, {on_sale(): 1}) for _ in range(2))
    by_customer(first, requests.withdraw)
    later(days=16)
    with refused("window_closed"):
        by_customer(second, requests.withdraw)


def test_a_chargeback_disables_it_until_the_shop_wins():
    _order, payment, card = by_card()
    spend(code := emailed_codes()[0], "20.00")
    dispute(payment, "open")
    with refused("gift_card_refused"):
        spend(code)
    dispute(payment, "lost")
    assert (left_on(card), card.lost, card.status) == ("0.00", 2000, "disputed")
    dispute(payment, "won")
    assert (left_on(card), card.lost, card.status) == ("30.00", 0, "active")


@pytest.mark.parametrize("stages", [["open"], ["lost"], ["inquiry", "open", "lost"]])
def test_a_disputed_top_up_disables_the_cards_that_it_bought_until_the_shop_wins(later, stages):
    user, card = make.customer("50.00"), on_sale()
    make.order(user, {card: 1})
    sandbox.pay(top_up := deposits.top_up(user, 6000, sources.choose(user, "card")))
    order = make.order(user, {card: 1})

    def statuses():
        later(hours=1)
        return list(GiftCard.objects.order_by("pk").values_list("status", flat=True))

    for stage in stages:
        dispute(top_up, stage)
    assert (statuses(), balance(user)) == (["active", "disputed"], "0.00")
    with refused("disputed"):
        by_customer(order, requests.withdraw)
    deposits.adjust(user, 5000, "A prize", None)
    with refused("disputed"):
        make.order(user, {card: 1})
    dispute(top_up, "won")
    assert (statuses(), balance(user)) == (["active", "active"], "60.00")


def test_a_disputed_top_up_that_the_deposit_covers_disables_nothing(user, later):
    sandbox.pay(top_up := deposits.top_up(user, 6000, sources.choose(user, "card")))
    make.order(user, {on_sale(): 1})
    dispute(top_up, "open")
    later(hours=1)
    assert (GiftCard.objects.get().status, balance(user)) == ("active", "150.00")


def test_buying_and_cancelling_cost_the_same_queries_for_one_card_as_for_many(user):
    card = on_sale("5.00")

    def queries(count):
        with CaptureQueriesContext(connection) as made:
            by_staff(make.order(user, {card: count}), cancellations.cancel)
        return len(made)

    queries(1)
    assert queries(1) == queries(30)


def test_goods_that_have_since_become_a_gift_card_are_exchanged_as_goods(user):
    order = make.deliver(make.order(user, {(mug := make.variant("9.00")): 1}))
    Product.objects.update(is_gift_card=True)
    request = by_customer(order, requests.request_exchange, [Swap(line_ids(order)[0], mug.pk)])
    by_staff(order, decisions.receive, request.pk, restock=True)
    assert [line.to_ship for line in order.goods] == [0, 1]


def test_a_refund_at_the_gateway_takes_what_is_left_and_disables_a_spent_card():
    order, payment, card = by_card()
    bought = spend(emailed_codes()[0], "20.00")
    refunds.record_outside(payment, "re_1", 5000)
    by_staff(bought, cancellations.cancel)
    assert (left_on(card), card.lost, card.status) == ("20.00", 2000, "disabled")
    assert order.history.filter(staff_only=True, text__contains="$20.00").exists()


def test_it_is_a_debt_when_sold_and_revenue_when_spent(user):
    make.tax("10")
    period = reports.Period.of()

    def books():
        sums = reports.overall(reports.revenue(period, reports.Step.MONTH))
        taxed = sum(row.net for row in reports.tax(period, reports.Step.MONTH))
        head, *rows = export.documents(Document.objects.all())
        exported = sum(row[head.index("net")] for row in rows) * 100
        channels = sum(each.net for each in earnings.by_channel(period))
        sold = sum(each.net for each in reports.best_sellers(period))
        assert sums.net == taxed == exported == channels == sold
        return sums.net, sums.tax, cards.liability().owed

    order = make.order(user, {on_sale(): 2})
    assert books() == (0, 0, 10000)
    spend(emailed_codes()[0], "20.00")
    by_staff(order, cancellations.refund, Credit({line_ids(order)[0]: 1}))
    assert books() == (2000, 200, 2800)


def test_erasing_the_buyer_forgets_the_recipient_and_the_card_goes_on():
    user, to = make.customer("50.00"), {"email": "kim@example.com", "message": "For Kim"}
    make.order(user, {on_sale(): 1}, gift_to=to)
    erasure.erase(user)
    assert "kim" not in str([*GiftCard.objects.values(), *Order.objects.values()]).lower()
    assert spend(emailed_codes()[0]).status == "confirmed"


def test_it_comes_from_shopify_and_an_export_of_it_changes_nothing(tmp_path):
    (path := tmp_path / "products.csv").write_text(
        "Handle,Title,Option1 Name,Option1 Value,Variant Price,Variant Inventory Tracker,"
        "Variant Inventory Qty,Variant Requires Shipping,Variant Taxable,Gift Card\n"
        "card,Gift Card,Denominations,$10.00,10.00,shopify,0,false,false,TRUE\n"
        "card,,,$25.00,25.00,shopify,0,false,false,\n"
    )
    call_command("import_products", path)
    sold = Variant.objects.filter(product__is_gift_card=True)
    assert list(sold.values_list("regular_price", "stock")) == [(1000, None), (2500, None)]
    with path.open("w") as file:
        csv.writer(file).writerows(products(Product.objects.all()))
    with checking.check(path) as plan:
        assert (plan.size, plan.report.format) == (0, "plain")
    Product.objects.update(is_gift_card=False)
    call_command("import_products", path)
    assert sold.count() == 2
