"""Cash on delivery. Two mugs of 40.00 and shipping of 5.00, with 10% tax on both, are 93.50."""

import pytest
from django.core import mail

from shop.accounts.shopper import Shopper
from shop.carts import coupons
from shop.carts import services as carts
from shop.core.models import Shop
from shop.coupons.models import Use
from shop.deposits import services as deposits
from shop.operations import audit
from shop.orders import (
    amendments,
    cash,
    deliveries,
    funds,
    holds,
    payment_changes,
    reports,
    search,
    signals,
)
from shop.orders.models import Order
from shop.payments import sandbox, sources
from shop.privacy import erasure
from shop.refunds import cancellations, decisions, requests
from tests.shop import factories as make
from tests.shop.payments.trade import fresh
from tests.shop.staff import member
from tests.shop.trade import balance, by_customer, by_staff, in_stock, line_ids, refunds_of, refused

pytestmark = [pytest.mark.usefixtures("books"), pytest.mark.postgres]
CASH = "cash_on_delivery"


@pytest.fixture(autouse=True)
def mug(db):
    make.shipping("5.00")
    make.tax("10")
    Shop.current()
    Shop.objects.update(cash_on_delivery_limit=15000)
    return make.variant("40.00", 50)


@pytest.fixture
def order(mug):
    return make.order(make.customer("30.00"), {mug: 2}, CASH)


@pytest.fixture
def part_paid(mug):
    return make.order(make.customer("30.00"), {mug: 2}, CASH, from_deposit=3000)


@pytest.fixture
def heard(monkeypatch):
    names = []
    monkeypatch.setattr(signals.OrderSignal, "announce", lambda s, *a, **k: names.append(s.name))
    return names


def ship(order, units=None):
    by_staff(order, deliveries.ship, deliveries.Tracking(), units)


def send_back_a_mug(order):
    request = by_customer(order, requests.request_return, {line_ids(order)[0]: 1})
    by_staff(order, decisions.receive, request.pk, restock=True)


def documents(order):
    return list(order.documents.order_by("pk").values_list("kind", "total"))


def last_words(order):
    return order.history.filter(staff_only=False).last().text


def test_it_is_off_until_the_owner_gives_a_highest_amount(api, mug):
    def offered():
        return [row["payment"] for row in api().get("/api/v1/payment-options/").json()["results"]]

    owner = api(make.owner())
    owner.patch("/api/v1/staff/shop/", {"cash_on_delivery_limit": None})
    assert CASH not in offered()
    with refused("payment_not_offered"):
        make.order(make.customer(), {mug: 1}, CASH)
    owner.patch("/api/v1/staff/shop/", {"cash_on_delivery_limit": "93.49"})
    assert offered()[-1] == CASH
    with refused("amount_too_large"):
        make.order(make.customer(), {mug: 2}, CASH)
    assert make.order(make.customer(), {mug: 2}, CASH, from_deposit=1).cash_to_collect == 9349
    with refused("invalid"):
        deposits.top_up(user := make.customer(), 500, sources.choose(user, CASH))


def test_it_is_invoiced_at_once_never_expires_and_is_paid_when_the_cash_comes(heard, order, later):
    assert (order.status, order.held, order.cash_to_collect) == ("confirmed", 0, 9350)
    assert order.documents.get().paid_by == "Cash on delivery"
    assert reports.overall(reports.revenue(reports.Period.of(), reports.Step.DAY)).net == 8500
    later(days=60)
    assert "Please have $93.50 ready, to pay on delivery." in mail.outbox[0].body
    assert list(search.to_ship(Order.objects.all())) == [order]
    ship(order)
    later(days=60)
    assert list(search.awaiting_cash(Order.objects.all())) == [order]
    assert heard == ["order_placed", "order_shipped"]
    by_staff(order, cash.receive)
    assert (order.held, order.due, order.cash_to_collect) == (9350, 0, 0)
    assert heard[2:] == ["order_paid"]
    assert documents(order) == [("invoice", 9350)]
    with refused("no_cash_due"):
        by_staff(order, cash.receive)


def test_before_it_ships_the_amount_follows_each_change_and_no_money_moves(heard, order, mug):
    by_customer(order, cancellations.cancel_items, {line_ids(order)[0]: 1})
    assert (order.cash_to_collect, order.expires) == (4950, None)
    by_staff(order, amendments.edit, {}, {make.variant("10.00").pk: 1})
    assert last_words(order) == "Please have $60.50 ready, to pay on delivery."
    by_customer(order, cancellations.cancel)
    assert (order.cash_to_collect, in_stock(mug), balance(order.customer)) == (0, 50, "30.00")
    assert not funds.payments_of(order)
    assert sum(total for _kind, total in documents(order)) == 0
    assert "order_paid" not in heard


def test_a_customer_cannot_swap_past_the_highest_amount(order, mug):
    dear = make.variant("200.00", of=mug)
    with refused("amount_too_large"):
        by_customer(order, amendments.swap, [amendments.Swap(line_ids(order)[0], dear.pk)])


def test_an_order_that_shrinks_to_what_the_deposit_paid_is_paid(heard, mug):
    order = make.order(make.customer("60.00"), {mug: 2}, CASH, from_deposit=6000)
    by_customer(order, cancellations.cancel_items, {line_ids(order)[0]: 1})
    assert (order.cash_to_collect, balance(order.customer)) == (0, "10.50")
    assert heard.count("order_paid") == 1


def test_a_refused_parcel_gives_back_stock_coupon_and_only_what_was_prepaid(mug):
    user = make.customer("30.00")
    make.coupon("TEN", amount="10.00", total_limit=1)
    carts.add(Shopper(user), mug.pk, 2)
    coupons.apply(Shopper(user), ["TEN"])
    order = make.order(user, {}, CASH, from_deposit=3000)
    assert (order.total, order.cash_to_collect) == (8250, 5250)
    ship(order, {line_ids(order)[0]: 1})
    by_staff(order, cash.take_back)
    assert (order.status, order.cash_to_collect, in_stock(mug)) == ("cancelled", 0, 50)
    assert documents(order) == [("invoice", 8250), ("credit_note", -8250)]
    assert refunds_of(order) == [("30.00", "Deposit")]
    assert not Use.objects.exists()


def test_a_withdrawal_whose_parcel_was_refused_refunds_nothing(order, mug):
    ship(order)
    request = by_customer(order, requests.withdraw)
    with refused("return_open"):
        by_staff(order, cash.take_back)
    by_staff(order, decisions.receive, request.pk, restock=True)
    by_staff(order, cash.take_back)
    assert (refunds_of(order), in_stock(mug), order.status) == ([], 50, "cancelled")


@pytest.mark.parametrize("is_booked", [True, False])
def test_a_return_refunds_the_same_before_and_after_the_cash_is_booked(part_paid, is_booked):
    order = fresh(make.deliver(part_paid))
    if is_booked:
        by_staff(order, cash.receive)
    send_back_a_mug(order)
    if not is_booked:
        assert refunds_of(order) == []
        assert "Once the $63.50 paid on delivery reaches us, we refund $44.00." in last_words(order)
        assert erasure.obstacle(order.customer).code == "business_open"
        by_staff(order, cash.receive)
    assert refunds_of(order) == [("30.00", "Deposit"), ("14.00", "Bank transfer")]
    assert (order.held, order.due) == (4950, 0)


def test_the_first_parcel_collects_it_all_and_the_rest_waits_for_the_cash(order):
    ship(order, {line_ids(order)[0]: 1})
    assert order.cash_to_collect == 9350
    assert not search.to_ship(Order.objects.all())
    with refused("not_paid"):
        ship(order)
    with refused("on_delivery"):
        by_customer(order, funds.pay, sources.choose(order.customer, "card"))
    by_staff(order, cash.receive)
    ship(order)
    assert order.cash_to_collect == 0


def test_a_declined_order_can_turn_to_cash_and_back_but_a_paid_one_cannot(heard, mug, later):
    order = make.order(make.customer("100.00"), {mug: 2}, "card")
    later()
    sandbox.decline(funds.payments_of(order).get())
    by_customer(order, funds.pay, sources.choose(order.customer, CASH))
    later(days=10)
    assert (fresh(order).status, order.cash_to_collect) == ("confirmed", 9350)
    by_customer(order, payment_changes.change_method, sources.choose(order.customer, "deposit"))
    assert (order.cash_to_collect, heard.count("order_paid")) == (0, 1)
    with refused("payment_not_offered"):
        by_customer(order, payment_changes.change_method, sources.choose(order.customer, CASH))


def test_a_stranger_is_sent_no_more_than_five_orders_until_one_is_paid(mug):
    def buy(number):
        stranger = Shopper(guest=f"guest{number}", client="203.0.113.7")
        details = {"new_address": make.ADDRESS, "email": f"{number}@example.com"}
        return make.order(stranger, {mug: 1}, CASH, **details)

    orders = [make.deliver(buy(number)) for number in range(5)]
    by_staff(orders[1], cash.take_back)  # a refused parcel still counts
    holds.forget_settled()
    with refused("too_much_unpaid"):
        buy(5)
    by_staff(orders[0], cash.receive)
    assert buy(6).status == "confirmed"


def test_the_shopper_checks_out_on_the_page_and_is_not_asked_to_pay_now(client, mug):
    user = make.customer("0")
    counter = make.shipping("0", "Collect", is_pickup=True, pickup_country="US")
    client.force_login(user)
    carts.add(Shopper(user), mug.pk, 1)
    assert "Cash on delivery" in client.get("/checkout/").text
    chosen = {"payment": CASH, "address": user.addresses.get().pk, "shipping_method": counter.pk}
    page = client.post("/checkout/", chosen, follow=True)
    assert "Pay with: Pay at pick-up" in page.text
    assert "Cash on delivery" not in page.text
    assert "Place order, pay $44.00 at pick-up" in page.text
    page = client.post("/checkout/", chosen | {"agreed": page.context["agreed"]}, follow=True)
    assert "Please pay $44.00 when you collect the order." in page.text
    assert "is still to pay" not in page.text
    for change in ("address", "change-payment", "cancel"):
        assert client.get(f"{page.request['PATH_INFO']}{change}/").status_code == 200
    by_staff(order := user.orders.get(), cash.receive)
    assert funds.payments_of(order).get().label == "Pay at pick-up"


def test_the_checkouts_button_says_when_the_money_is_paid(client, mug):
    user = make.customer("0")
    client.force_login(user)
    carts.add(Shopper(user), mug.pk, 1)
    buttons = {CASH: "Place order, pay $49.50 on delivery", "card": "Place order and pay $49.50"}
    for payment, words in buttons.items():
        chosen = {"payment": payment, "address": user.addresses.get().pk}
        assert words in client.post("/checkout/", chosen, follow=True).text


def test_paying_again_starts_on_the_way_that_failed_and_not_on_the_deposit(client, mug, later):
    order = make.order(make.customer("500.00"), {mug: 1}, "card")
    later()
    sandbox.decline(funds.payments_of(order).get())
    client.force_login(order.customer)
    form = client.get(f"/orders/{order.pk}/pay/").context["form"]
    assert form["payment"].value() == "card"
    assert {"deposit", "card", CASH} <= form.ways.keys()


def test_staff_book_a_remittance_after_seeing_its_sum(client, order, part_paid, mug):
    unshipped = make.order(make.customer(), {mug: 1}, CASH)
    ship(order), ship(part_paid)
    client.force_login(make.owner())
    chores = {each.title: each.count for each in client.get("/admin/").context["chores"]}
    assert chores["Cash to come in"] == 2
    assert (
        "the carrier collects $93.50" in client.get(f"/admin/orders/order/{order.pk}/change/").text
    )
    chosen = {"action": "receive_cash", "_selected_action": [order.pk, part_paid.pk, unshipped.pk]}
    page = client.post("/admin/orders/order/", chosen)
    assert "Has $157.00 been collected" in page.text
    assert fresh(order).held == 0
    chosen["agreed"] = page.context["agreed"]
    page = client.post("/admin/orders/order/", chosen, follow=True)
    assert "2 orders are marked as paid, with $157.00." in page.text
    assert [fresh(each).due for each in (order, part_paid, unshipped)] == [0, 0, 4950]
    client.force_login(member("orders.view_order", "orders.fulfil_order"))
    assert "receive_cash" not in client.get("/admin/orders/order/").text


def test_the_staff_api_lists_books_and_takes_back(api, order, part_paid):
    ship(order), ship(part_paid)
    staff, orders = api(make.owner()), "/api/v1/staff/orders/"
    assert staff.get(orders, {"status": "awaiting_cash"}).json()["count"] == 2
    assert staff.post(f"{orders}{order.pk}/cash/").json()["cash_to_collect"] == "0.00"
    assert staff.post(f"{orders}{part_paid.pk}/came-back/").json()["status"] == "cancelled"
    assert staff.post(f"{orders}{order.pk}/came-back/").status_code == 409


def test_the_audit_finds_a_parcel_whose_cash_nobody_awaits(order):
    ship(order)
    Order.objects.update(cash_awaited=0)
    assert audit.faults() == [f"{order} has shipped unpaid, and no cash is awaited for it."]
    Order.objects.update(cash_awaited=9350)
