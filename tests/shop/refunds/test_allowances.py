"""An amount that is refunded for an item comes off what that item gives back."""

import pytest

from shop.orders import amendments, deliveries
from shop.orders.amendments import Swap
from shop.refunds import decisions
from shop.refunds.cancellations import Credit, refund
from shop.refunds.requests import request_exchange, request_return, withdraw
from tests.shop import factories as make
from tests.shop.trade import balance, by_customer, by_staff, line_ids, refunds_of, refused, text

pytestmark = [pytest.mark.usefixtures("books"), pytest.mark.postgres]


@pytest.fixture
def user(db):
    return make.customer()


@pytest.fixture
def vase(db):
    return make.variant("50.00", name="Vase")


@pytest.fixture
def order(user, vase):
    return make.deliver(make.order(user, {vase: 1, make.variant("30.00"): 1}))


def for_damage(order, amount=1000):
    by_staff(order, refund, Credit(amount=amount, amount_for=line_ids(order)[0]))


def receive(order, request):
    by_staff(order, decisions.receive, request.pk, restock=False)


def amounts(order):
    return [amount for amount, _to in refunds_of(order)]


@pytest.mark.parametrize(
    ("tied", "said", "rest"),
    [
        (True, "Already refunded for Vase: $10.00.", "40.00"),
        (False, "Already refunded on this order, in all: $10.00.", "50.00"),
    ],
)
def test_both_previews_of_a_return_show_what_has_gone_back(api, user, order, tied, said, rest):
    staff, customer, line = api(make.owner()), api(user), line_ids(order)[0]
    credit = {"amount": "10.00"} | ({"amount_for": line} if tied else {})
    assert staff.post(f"/api/v1/staff/orders/{order.pk}/refund/", credit).status_code == 200
    path, items = f"/api/v1/orders/{order.pk}/return/", {"items": [{"line": line}]}
    steps = customer.post(f"{path}preview/", items).json()["steps"]
    assert steps[-2:] == [said, f"Once we have it back, we refund ${rest} (Deposit)."]
    (request,) = customer.post(path, items).json()["returns"]
    path = f"/api/v1/staff/returns/{request['id']}/receive/"
    assert said in staff.post(f"{path}preview/", {"restock": False}).json()["steps"]
    staff.post(path, {"restock": False})
    assert amounts(order) == ["10.00", rest]


def test_the_other_items_give_back_all_that_they_cost(order):
    for_damage(order)
    receive(order, by_customer(order, request_return, {line_ids(order)[1]: 1}))
    receive(order, by_customer(order, withdraw))
    assert amounts(order) == ["10.00", "30.00", "40.00"]


def test_it_is_credited_on_that_item_at_its_tax_rate(user):
    make.tax("20"), make.tax("5", tax_class="books")
    order = make.order(user, {make.variant(tax_class="books"): 1, make.variant(): 1})
    for_damage(order, 1050)
    (row,) = order.documents.last().lines.all()
    assert (row.part, text(row.tax), text(row.total)) == (line_ids(order)[0], "-0.50", "-10.50")


def test_it_is_never_more_than_the_item_has_left(order):
    for_damage(order, 4000)
    with refused("over_refund") as refusal:
        for_damage(order, 1001)
    assert "$10.00" in refusal.value.message
    line = line_ids(order)[0]
    with refused("over_refund"):
        by_staff(order, refund, Credit({line: 1}, amount=1, amount_for=line))
    with refused("required"):
        by_staff(order, refund, Credit({line: 1}, amount_for=line))
    with refused("not_found"):
        by_staff(order, refund, Credit(amount=1, amount_for=0))


def test_it_comes_off_once_and_off_a_shipped_unit_first(user, vase):
    order = make.order(user, {vase: 3})
    (line,) = line_ids(order)
    by_staff(order, deliveries.ship, deliveries.Tracking(), {line: 2})
    by_customer(order, deliveries.confirm_receipt)
    for_damage(order)
    by_staff(order, refund, Credit({line: 1}, shipped={line: 0}))
    for _ in range(2):
        receive(order, by_customer(order, request_return, {line: 1}))
    assert amounts(order) == ["10.00", "50.00", "40.00", "50.00"]


def test_an_open_return_shows_what_it_will_give_back_after_a_later_refund(order):
    request = by_customer(order, request_return, {line_ids(order)[0]: 1})
    promised = []
    for credit in (Credit(amount=1000, amount_for=line_ids(order)[0]), Credit(amount=4500)):
        by_staff(order, refund, credit)
        request.refresh_from_db()
        promised.append(text(request.refund))
    receive(order, request)
    assert (promised, amounts(order)[-1]) == (["40.00", "25.00"], "25.00")


@pytest.mark.parametrize(
    ("price", "given"),
    [("50.00", ["40.00"]), ("25.00", ["25.00", "15.00"]), ("5.00", ["40.00"])],
)
def test_it_follows_the_item_through_an_exchange(user, vase, order, price, given):
    for_damage(order)
    swap = Swap(line_ids(order)[0], make.variant(price, of=vase).pk)
    receive(order, by_customer(order, request_exchange, [swap]))
    make.deliver(order)
    receive(order, by_customer(order, request_return, {line_ids(order)[-1]: 1}))
    assert (amounts(order)[1:], balance(user)) == (given, "970.00")


def test_it_follows_the_item_through_a_swap(user, vase):
    order = make.order(user, {vase: 1, make.variant("30.00"): 1})
    for_damage(order)
    by_customer(order, amendments.swap, [Swap(line_ids(order)[0], make.variant(of=vase).pk)])
    by_staff(order, refund, Credit({line_ids(order)[-1]: 1}))
    assert amounts(order) == ["10.00", "40.00"]


def test_an_amount_for_the_whole_order_leaves_the_delivery_whole(user, vase):
    make.shipping("5.00")
    order = make.order(user, {vase: 1})
    by_staff(order, refund, Credit(amount=1000))
    by_customer(order, amendments.swap, [Swap(line_ids(order)[0], make.variant(of=vase).pk)])
    by_staff(order, refund, Credit(delivery=True))
    assert amounts(order) == ["10.00", "5.00"]
