import pytest
from django.db import transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from shop.accounts.shopper import Shopper
from shop.carts import services as carts
from shop.core.models import Shop
from shop.operations import audit
from shop.orders import checkout
from shop.orders.amendments import Swap
from shop.refunds import cancellations, decisions, requests
from tests.shop import factories as make
from tests.shop.trade import by_customer, by_staff, line_ids, text

pytestmark = pytest.mark.usefixtures("books")


def send_back(order, units):
    """Gives the refund, which must be what was promised."""
    request, owed = by_customer(order, requests.request_return, units), order.owed
    by_staff(order, decisions.receive, request.pk, restock=True)
    assert owed - order.owed == request.refund
    return text(request.refund)


@pytest.fixture
def boots_and_socks(db):
    """Boots at 100.00 with free socks of 20.00, and a hat at 7.00. Tax is 10%."""
    boots, socks, hat = (make.variant(each) for each in ("100.00", "20.00", "7.00"))
    make.tax("10")
    scope = {"products": [boots.product], "get_products": [socks.product]}
    make.automatic("Free socks", **scope, **make.buy_get(1, 1))
    return make.deliver(make.order(make.customer(), {boots: 1, socks: 1, hat: 1}))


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


def test_a_refund_by_staff_holds_nothing_back_and_pays_out_what_was(boots_and_socks):
    order = boots_and_socks
    boots, socks, _hat = line_ids(order)
    with transaction.atomic():
        by_staff(order, cancellations.refund, cancellations.Credit({boots: 1}))
        assert (text(order.credited), order.held_back) == ("91.66", 0)
        transaction.set_rollback(True)
    order.refresh_from_db()
    send_back(order, {boots: 1})
    by_staff(order, cancellations.refund, cancellations.Credit({socks: 1}))
    assert (text(order.owed), order.held_back) == ("7.70", 0)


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
