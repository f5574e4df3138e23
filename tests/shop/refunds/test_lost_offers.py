import pytest
from django.db import transaction
from django.db.models import Sum
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from shop.accounts.models import Address
from shop.accounts.shopper import Shopper
from shop.carts import services as carts
from shop.core.models import Shop
from shop.operations import audit
from shop.orders import amendments, checkout, deliveries, funds
from shop.orders.amendments import Swap
from shop.orders.models import DocumentLine
from shop.payments import disputes, sandbox, sources
from shop.payments.models import Dispute
from shop.refunds import cancellations, decisions, requests
from shop.refunds.cancellations import Credit
from tests.shop import factories as make
from tests.shop.trade import by_customer, by_staff, line_ids, refused, text

pytestmark = pytest.mark.usefixtures("books")
ABROAD = Address(name="Sam", line1="1 Rue Neuve", city="Paris", postcode="75001", country="FR")


def send_back(order, units):
    """Gives the refund, which must be what was promised."""
    request, owed = by_customer(order, requests.request_return, units), order.owed
    by_staff(order, decisions.receive, request.pk, restock=True)
    assert owed - order.owed == request.refund
    return text(request.refund)


@pytest.fixture
def unshipped(db):
    """Boots at 100.00 with free socks of 20.00, and a hat at 7.00. Tax is 10%."""
    boots, socks, hat = (make.variant(each) for each in ("100.00", "20.00", "7.00"))
    make.tax("10")
    scope = {"products": [boots.product], "get_products": [socks.product]}
    make.automatic("Free socks", **scope, **make.buy_get(1, 1))
    return make.order(make.customer(), {boots: 1, socks: 1, hat: 1})


@pytest.fixture
def boots_and_socks(unshipped):
    return make.deliver(unshipped)


def to(line, price):
    return Swap(line.pk, make.variant(price, of=line.variant).pk)


def boots_of(order):
    return order.goods[0].variant_id


def test_whoever_keeps_the_free_item_pays_for_it_until_it_comes_back_too(boots_and_socks):
    order = boots_and_socks
    boots, socks, hat = line_ids(order)
    assert send_back(order, {boots: 1}) == "88.00"
    assert order.history.filter(text__contains="no longer qualifies for Free socks").count() == 2
    assert send_back(order, {hat: 1}) == "7.70"
    assert send_back(order, {socks: 1}) == "22.00"
    assert (order.owed, order.held_back) == (0, 0)


def test_the_free_item_alone_gives_nothing_back(boots_and_socks):
    boots, socks, _hat = line_ids(boots_and_socks)
    assert send_back(boots_and_socks, {socks: 1}) == "0.00"
    assert send_back(boots_and_socks, {boots: 1}) == "110.00"


def test_an_exchange_undoes_nothing(boots_and_socks):
    order, line = boots_and_socks, boots_and_socks.lines.first()
    request = by_customer(order, requests.request_exchange, [Swap(line.pk, line.variant_id)])
    by_staff(order, decisions.receive, request.pk, restock=True)
    assert (request.refund, text(order.owed), order.held_back) == (0, "117.70", 0)


def test_a_refund_by_staff_holds_back_as_a_return_does_and_pays_it_out(boots_and_socks):
    order = boots_and_socks
    boots, socks, _hat = line_ids(order)
    by_staff(order, cancellations.refund, Credit({boots: 1}))
    assert (text(order.credited), text(order.held_back)) == ("88.00", "3.66")
    by_staff(order, cancellations.refund, Credit({socks: 1}))
    assert (text(order.owed), order.held_back) == ("7.70", 0)


def test_what_was_held_back_is_credited_where_it_was_held_and_not_on_other_goods(boots_and_socks):
    boots, socks, hat = line_ids(boots_and_socks)
    send_back(boots_and_socks, {boots: 1}), send_back(boots_and_socks, {socks: 1})
    rows = DocumentLine.objects.order_by("part").values_list("part")
    assert [*rows.annotate(Sum("total"))] == [(boots, 0), (socks, 0), (hat, 770)]


def test_cancelling_the_bought_item_leaves_the_free_one_at_its_price(unshipped):
    by_customer(unshipped, cancellations.cancel_items, {line_ids(unshipped)[0]: 1})
    assert text(unshipped.owed) == "29.70"


@pytest.mark.parametrize(
    ("then", "owed"),
    [
        (lambda order, socks: by_customer(order, cancellations.cancel_items, {socks.pk: 1}), 770),
        (lambda order, socks: by_customer(order, cancellations.cancel), 0),
        (lambda order, socks: by_customer(order, amendments.swap, [to(socks, "90.00")]), 10670),
        (lambda order, socks: by_customer(order, amendments.swap, [to(socks, "20.00")]), 2970),
        (lambda order, socks: by_customer(order, amendments.change_address, ABROAD), 2700),
        (lambda order, _: by_staff(order, amendments.edit, {}, {boots_of(order): 1}), 11770),
    ],
)
def test_after_a_refund_of_the_bought_item_any_change_costs_what_is_left(unshipped, then, owed):
    boots, socks, _hat = unshipped.goods
    by_staff(unshipped, cancellations.refund, Credit({boots.pk: 1}))
    assert text(unshipped.owed) == "29.70"
    then(unshipped, socks)
    assert (unshipped.owed, unshipped.held) == (owed, owed)


def test_withdrawing_before_the_bought_item_ships_does_not_leave_the_free_one_cheap(unshipped):
    order, (_boots, socks, hat) = unshipped, line_ids(unshipped)
    by_staff(order, deliveries.ship, deliveries.Tracking(), {socks: 1, hat: 1})
    request = by_customer(order, requests.withdraw)
    assert (text(order.owed), text(request.refund)) == ("29.70", "29.70")


def test_leaving_an_exchange_unpaid_is_no_way_round(boots_and_socks, later):
    order = boots_and_socks
    Shop.objects.update(bank_details="Account 1")
    swap, bank = to(order.goods[0], "105.00"), sources.choose(None, "bank_transfer")
    request = by_customer(order, requests.request_exchange, [swap], "", bank)
    by_staff(order, decisions.receive, request.pk, restock=True)
    later(days=8)
    order.refresh_from_db()
    assert (text(order.owed), order.due) == ("29.70", 0)


def test_only_staff_exchange_for_a_cheaper_item_that_would_undo_the_offer(db):
    coat = make.variant("100.00")
    make.automatic("Two for one", **make.buy_get(1, 1))
    order = make.deliver(make.order(make.customer(), {coat: 2}))
    one = to(order.goods[0], "10.00")
    with refused("undoes_offer"):
        by_customer(order, requests.request_exchange, [one])
    with transaction.atomic():
        assert text(by_customer(order, requests.request_exchange, [one, one]).refund) == "90.00"
        transaction.set_rollback(True)
    assert text(by_staff(order, requests.request_exchange, [one]).refund) == "45.00"


def test_a_dispute_that_is_lost_and_then_won_leaves_what_was_held_back(unshipped):
    order = make.order(unshipped.customer, {x.variant: 1 for x in unshipped.goods}, "card")
    sandbox.pay(payment := funds.payments_of(order).get())
    send_back(make.deliver(order), {line_ids(order)[0]: 1})
    for stage in (Dispute.Stage.LOST, Dispute.Stage.WON):
        disputes.record(payment, disputes.Report("dp_1", stage, 2970))
    order.refresh_from_db()
    assert text(order.held) == "29.70"


@settings(
    max_examples=10,
    derandomize=True,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(
    prices=st.lists(st.decimals("0.5", "60", places=2), min_size=2, max_size=2),
    terms=st.tuples(st.integers(1, 2), st.integers(1, 2), st.sampled_from([100, 50])),
    returns=st.permutations([0, 0, 1, 1]),
    flags=st.tuples(st.booleans(), st.booleans()),
)
def test_returning_is_never_a_cheaper_way_to_buy_and_all_of_it_gives_all_back(
    db, prices, terms, returns, flags
):
    with transaction.atomic():
        variants, user = [make.variant(str(each)) for each in prices], make.customer()
        make.tax("19")
        Shop.objects.filter(pk=Shop.current().pk).update(prices_include_tax=flags[0])
        scope = {"products": [variants[0].product], "get_products": [variants[1].product]}
        make.automatic("Deal", stackable=True, **make.buy_get(*terms), **scope if flags[1] else {})
        make.automatic("Tenth", percent=10, stackable=True)
        order, kept = make.deliver(make.order(user, dict.fromkeys(variants, 2))), [2, 2]
        for at in returns:
            before = order.owed
            assert float(send_back(order, {line_ids(order)[at]: 1})) >= 0
            kept[at] -= 1
            if any(kept):
                carts.empty(carts.lock(shopper := Shopper(user)))
                carts.add_what_fits(shopper, {variants[x].pk: n for x, n in enumerate(kept) if n})
                alone = checkout.quote(shopper, checkout.Choices()).bill.total
                # A refund stops at nothing, and each line can be a cent out.
                assert order.owed >= min(alone, before) - 4
        assert (order.owed, order.held_back, audit.faults()) == (0, 0, [])
        transaction.set_rollback(True)
