"""Goods that come back are received by one permission, and paid out by another."""

import random

import pytest

from shop.core.models import Shop
from shop.operations import audit
from shop.orders.amendments import Swap
from shop.orders.changes import Actor, changing
from shop.refunds import decisions
from shop.refunds.decisions import Arrival
from shop.refunds.requests import request_exchange, request_return, withdraw
from tests.shop import factories as make
from tests.shop.staff import in_role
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
RETURNS = "/api/v1/staff/returns"


@pytest.fixture
def mug(db):
    return make.variant("10.00", 10, name="Mug")


@pytest.fixture
def order(mug):
    make.shipping("5.00")
    return make.deliver(make.order(make.customer(), {mug: 3}))


@pytest.fixture
def line(order):
    return line_ids(order)[0]


def amounts(order):
    return [amount for amount, _to in refunds_of(order)]


def by_warehouse(order, service, *args, **kwargs):
    with changing(order.pk, Actor.staff(in_role("Warehouse"))) as change:
        service(change, *args, **kwargs)


def shown(api, order):
    return api(order.customer).get(f"/api/v1/orders/{order.pk}/").json()


def test_the_warehouse_receives_and_support_pays_out(api, order, line, mug, later, mailoutbox):
    owner = make.owner()
    pk = by_customer(order, request_return, {line: 2}).pk
    warehouse, support = api(in_role("Warehouse")), api(in_role("Support"))
    assert support.post(f"{RETURNS}/{pk}/settle/").status_code == 409

    received = warehouse.post(f"{RETURNS}/{pk}/receive/", {"restock": True}).json()
    assert (received["returns"][0]["status"], in_stock(mug), amounts(order)) == ("arrived", 9, [])
    assert warehouse.post(f"{RETURNS}/{pk}/receive/", {"restock": True}).status_code == 409
    for path in ("settle/", "settle/preview/"):
        assert warehouse.post(f"{RETURNS}/{pk}/{path}").status_code == 403
    later()
    assert [m.to for m in mailoutbox if "waits to be paid out" in m.subject] == [[owner.email]]
    assert "No money has moved" in [m for m in mailoutbox if m.to == [order.email]][-1].body

    assert support.post(f"{RETURNS}/{pk}/settle/").json()["returns"][0]["status"] == "received"
    assert support.post(f"{RETURNS}/{pk}/settle/").status_code == 409
    assert (in_stock(mug), amounts(order)) == (9, ["20.00"])


def test_the_warehouse_neither_charges_for_an_exchange_nor_releases_it(order, line, mug):
    request = by_customer(order, request_exchange, [Swap(line, make.variant("14.00", of=mug).pk)])
    by_warehouse(order, decisions.receive, request.pk, restock=True)
    assert (balance(order.customer), order.lines.count()) == ("965.00", 1)
    by_staff(order, decisions.settle, request.pk)
    assert (balance(order.customer), order.lines.count()) == ("961.00", 2)


def test_goods_that_are_refused_after_they_came_leave_the_stock_again(order, line, mug):
    request = by_customer(order, request_return, {line: 2})
    by_warehouse(order, decisions.receive, request.pk, restock=True)
    with refused("already_arrived"):
        by_customer(order, decisions.cancel, request.pk)
    by_staff(order, decisions.reject, request.pk, "They are not ours.")
    request.refresh_from_db()
    assert (request.status, in_stock(mug), amounts(order)) == ("rejected", 7, [])


def test_goods_that_were_sold_again_cannot_be_refused(order, line, mug):
    request = by_customer(order, request_return, {line: 1})
    by_warehouse(order, decisions.receive, request.pk, restock=True)
    make.order(make.customer(), {mug: 8})
    with refused("sold_again"):
        by_staff(order, decisions.reject, request.pk, "Worn.")


def test_a_return_arrives_in_parts_and_each_is_restocked_by_choice(api, order, line, mug):
    pk, staff = by_customer(order, request_return, {line: 3}).pk, api(make.owner())
    two = [{"line": line}, {"line": line, "restock": False}]

    first = staff.post(f"{RETURNS}/{pk}/receive/", {"restock": True, "items": two}).json()
    assert "Still to come: 1 × Mug." in first["last_change"]
    assert (first["returns"][0]["status"], in_stock(mug)) == ("approved", 8)
    too_many = staff.post(f"{RETURNS}/{pk}/receive/", {"restock": True, "items": two})
    assert too_many.json()["errors"][0]["detail"] == "Only 1 of Mug still to come."

    (last,) = staff.post(f"{RETURNS}/{pk}/receive/", {"restock": True}).json()["returns"]
    assert (last["status"], last["refund"], in_stock(mug)) == ("received", "30.00", 9)
    assert amounts(order) == ["20.00", "10.00"]


def test_a_withdrawal_refunds_its_delivery_with_the_last_part(order, line):
    request = by_customer(order, withdraw)
    by_staff(order, decisions.receive, request.pk, restock=True, arrivals=[Arrival(line, 1)])
    by_staff(order, decisions.receive, request.pk, restock=True)
    assert amounts(order) == ["10.00", "25.00"]


def test_the_rest_that_never_comes_is_closed_and_not_refunded(api, order, line):
    pk = by_customer(order, withdraw).pk
    by_warehouse(order, decisions.receive, pk, restock=True, arrivals=[Arrival(line, 1)])
    (closed,) = api(in_role("Warehouse")).post(f"{RETURNS}/{pk}/close/").json()["returns"]
    assert (closed["kind"], closed["status"], closed["refund"]) == ("return", "arrived", "10.00")

    by_staff(order, decisions.settle, pk)
    assert (amounts(order), order.outcome) == (["10.00"], "")
    assert shown(api, order)["lines"][0]["returnable"] == 2


def test_closing_the_rest_of_an_exchange_frees_its_replacements(order, line, mug):
    larger = make.variant("10.00", 5, of=mug)
    request = by_customer(order, request_exchange, [Swap(line, larger.pk, 3)])
    by_staff(order, decisions.receive, request.pk, restock=True, arrivals=[Arrival(line, 1)])
    by_customer(order, decisions.cancel, request.pk)
    request.refresh_from_db()
    assert (request.status, in_stock(larger), order.lines.last().to_ship) == ("received", 4, 1)


@pytest.mark.parametrize("seed", range(4))
def test_however_a_return_arrives_only_what_came_is_paid_and_shelved(seed, mug):
    chance = random.Random(seed)
    make.tax("8.25")
    order = make.deliver(make.order(make.customer(), {mug: 7}))
    (line,) = order.lines.all()
    request, came, good = by_customer(order, request_return, {line.pk: 7}), 0, 0
    for _parcel in range(3):
        arrival = Arrival(line.pk, chance.randint(1, 2), chance.random() < 0.5)
        came, good = came + arrival.quantity, good + arrival.quantity * arrival.restock
        receiver = chance.choice([by_warehouse, by_staff])
        receiver(order, decisions.receive, request.pk, restock=False, arrivals=[arrival])
        assert audit.faults() == []
    by_staff(order, decisions.cancel, request.pk)
    request.refresh_from_db()
    promised = request.refund
    if request.is_open:
        by_staff(order, decisions.settle, request.pk)
    assert (order.credited, promised, in_stock(mug)) == (line.worth(came),) * 2 + (3 + good,)


def test_withdrawing_after_everything_came_back_is_settled_at_once(api, order, line):
    request = by_customer(order, request_return, {line: 3})
    by_staff(order, decisions.receive, request.pk, restock=True)
    assert shown(api, order)["can"] == ["withdraw"]

    withdrawal = by_customer(order, withdraw)
    assert (withdrawal.status, text(withdrawal.refund)) == ("received", "5.00")
    assert (balance(order.customer), shown(api, order)["can"]) == ("1000.00", [])


def test_withdrawing_while_everything_is_on_its_way_back_makes_no_empty_return(order, line):
    request = by_customer(order, request_return, {line: 3})
    withdrawal = by_customer(order, withdraw)
    assert (withdrawal.pk, withdrawal.status, amounts(order)) == (request.pk, "approved", [])
    assert text(withdrawal.refund) == "35.00"
    by_staff(order, decisions.receive, request.pk, restock=True)
    assert amounts(order) == ["35.00"]


@pytest.mark.parametrize("way", ["withdraw", "approve"])
@pytest.mark.parametrize(
    ("details", "address", "words"),
    [
        ({"address": "1 High St", "return_address": "Dock 4"}, "Dock 4", "Dock 4"),
        ({"address": "1 High St", "legal_name": "Mugs Ltd"}, "Mugs Ltd\n1 High St", "1 High St"),
        ({"email": "hi@example.com"}, "", "ask us for the address at hi@example.com"),
    ],
)
def test_whoever_is_asked_to_send_goods_back_is_told_where(
    api, order, line, later, mailoutbox, way, details, address, words
):
    Shop.objects.update(**details)
    if way == "withdraw":
        by_customer(order, withdraw)
    else:
        request = by_customer(order, request_return, {line: 1})
        assert shown(api, order)["returns"][0]["return_address"] == ""
        by_staff(order, decisions.approve, request.pk)
    later()
    (listed,) = api(order.customer).get("/api/v1/returns/").json()["results"]
    assert listed["return_address"] == address
    assert words in listed["return_address"] + listed["next_step"]
    assert words in [mail for mail in mailoutbox if mail.to == [order.email]][-1].body


def test_notes_about_stock_are_for_staff_alone(api, order, line, later, mailoutbox):
    request = by_customer(order, request_return, {line: 1})
    by_staff(order, decisions.receive, request.pk, restock=True)
    later()
    theirs = [mail.body for mail in mailoutbox if mail.to == [order.email]]
    exported = api(order.customer).get("/api/v1/account/export/").text
    assert "stock" not in f"{theirs} {shown(api, order)}"
    assert "Back in stock" not in exported
    for_staff = api(make.owner()).get(f"/api/v1/staff/orders/{order.pk}/").json()
    assert "Back in stock: 1 × Mug." in for_staff["last_change"]
