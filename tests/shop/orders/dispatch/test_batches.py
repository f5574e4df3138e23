"""Picking, packing and shipping many orders."""

import csv
from io import StringIO

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from shop.accounts.models import Address
from shop.core.models import Shop
from shop.orders import amendments, deliveries, funds
from shop.orders.changes import Actor
from shop.orders.dispatch import batches, labels, packing
from shop.orders.models import Order, Parcel
from shop.payments.models import Dispute
from shop.refunds import cancellations
from tests.shop import factories as make
from tests.shop.staff import in_role
from tests.shop.trade import by_customer, by_staff, line_ids, refused

pytestmark = pytest.mark.postgres
SHIPMENTS = "/api/v1/staff/shipments/"
STAFF = Actor.staff(None)


def ids(orders):
    return [order.pk for order in orders]


def codes(result):
    return {each.order: each.code for each in result.held}


def move(order):
    by_customer(order, amendments.change_address, Address(**make.ADDRESS | {"line1": "2 New Way"}))


def rows(text):
    return list(csv.DictReader(StringIO(text.removeprefix("\ufeff"))))


def test_the_warehouse_ships_everything_under_one_preview_that_lists_it(api, orders, mug):
    packer, body = api(in_role("Warehouse")), {"everything": True, "carrier": "UPS"}
    preview = packer.post(f"{SHIPMENTS}preview/", body)
    assert preview.json()["steps"][0] == "2 orders ship, and their customers are emailed."
    assert preview.json()["steps"][1].startswith(f"{orders[0]}: 2 × Mug, to ")
    late = make.order(make.customer(), {mug: 1})
    assert packer.post(SHIPMENTS, body, headers={"If-Match": preview["ETag"]}).status_code == 412
    assert not Parcel.objects.exists()
    assert packer.post(SHIPMENTS, {}).status_code == 400
    assert packer.post(SHIPMENTS, body).json()["shipped"] == ids([*orders, late])


def test_each_order_that_cannot_ship_is_named_with_its_reason(orders, mug):
    Shop.objects.update(bank_details="Account 1")
    unpaid = make.order(make.customer(), {mug: 1}, "bank_transfer")
    cancelled, disputed, sent = (make.order(make.customer(), {mug: 1}) for _ in range(3))
    by_customer(cancelled, cancellations.cancel, "")
    by_staff(sent, deliveries.ship, deliveries.Tracking())
    payment = funds.payments_of(disputed).get()
    Dispute.objects.create(payment=payment, reference="d", amount=1, status="open")
    outcome = batches.ship([*ids([*orders, unpaid, cancelled, disputed, sent]), 999], STAFF)
    assert outcome.shipped == ids(orders)
    assert codes(outcome) == {
        unpaid.pk: "not_paid",
        cancelled.pk: "order_closed",
        disputed.pk: "disputed",
        sent.pk: "nothing_to_ship",
        999: "not_found",
    }


def test_the_picking_list_and_the_slips_hold_only_what_is_still_to_ship(api, client, orders):
    by_staff(orders[0], deliveries.ship, deliveries.Tracking(), {line_ids(orders[0])[0]: 1})
    packer = in_role("Warehouse")
    [row] = api(packer).get(f"{SHIPMENTS}picking-list/").json()["items"]
    assert (row["sku"], row["quantity"]) == ("MUG-1", 2)
    slips = api(packer).post(f"{SHIPMENTS}slips/", {}).json()["slips"]
    assert [slip["items"][0]["quantity"] for slip in slips] == [1, 1]
    client.force_login(packer)
    page = client.get("/admin/orders/order/dispatch/").url
    printed = client.post(page, {"do": "slips"}).text
    assert printed.count("<article") == 2 and "12.34" not in printed and "$" not in printed
    client.force_login(in_role("Support"))
    assert client.post(page, {"do": "slips"}).status_code == 403


def test_the_pages_take_the_same_queries_for_more_orders(client, orders, mug):
    def queries():
        page = client.get("/admin/orders/order/dispatch/").url
        with CaptureQueriesContext(connection) as made:
            client.get(page)
            client.post(page, {"do": "pick"})
        return len(made)

    client.force_login(make.owner())
    queries()
    few = queries()
    for _ in range(3):
        make.order(make.customer(), {mug: 1})
    assert queries() == few


def test_a_label_tool_gets_plain_postcodes_and_no_formula(api, orders, tmp_path):
    boston = Order.objects.filter(pk=orders[1].pk)
    boston.update(company="=1+1", phone="+49 30 123456", region="Massachusetts")
    call_command("export_shipments", tmp_path / "out.csv")
    _near, far = rows((tmp_path / "out.csv").read_text())
    expected = {"Postcode": "02134", "State": "MA", "Company": "'=1+1", "Phone": "0049 30 123456"}
    expected |= {"Items": "1 x Mug", "SKUs": "MUG-1", "Weight (g)": "350", "Weight (oz)": "12.35"}
    assert far.items() >= expected.items()
    sheet = api(in_role("Warehouse")).post(f"{SHIPMENTS}export/", {"spreadsheet": True}).json()
    assert rows(sheet["csv"])[1]["Postcode"] == "'02134"


def test_cash_on_delivery_ships_with_its_amount_on_the_slip_and_the_label(client, mug, books):
    Shop.objects.filter(pk=Shop.current().pk).update(cash_on_delivery_limit=15000)
    order = make.order(make.customer(), {mug: 1}, "cash_on_delivery")
    client.force_login(make.owner())
    page = client.get("/admin/orders/order/dispatch/").url
    assert "To pay on receipt: $12.34" in client.post(page, {"do": "slips"}).text
    [row] = rows(client.post(page, {"do": "labels", "to_label": order.pk}).text)
    assert row["Cash on delivery"] == "12.34"
    assert batches.ship([order.pk], STAFF).shipped == [order.pk]


def test_a_pick_up_gets_no_label_and_is_told_that_it_is_ready(orders, later, mailoutbox):
    place = {"line1": "1 Shop Lane", "country": "US"}
    Order.objects.filter(pk=orders[0].pk).update(pickup=place)
    batch = labels.export(ids(orders))
    assert (batch.orders, codes(batch)) == (orders[1:], {orders[0].pk: "pickup"})
    batches.ship([orders[0].pk], STAFF, "UPS")
    later()
    assert mailoutbox[-1].subject.endswith("is ready to collect")
    assert Parcel.objects.get().carrier == ""


def test_an_order_that_changed_is_held_until_its_slip_and_its_label_are_both_made_again(orders):
    moved = orders[0]
    packing.slips(ids(orders))
    labels.export(ids(orders))
    move(moved)
    assert moved.needs_repacking
    assert codes(batches.ship(ids(orders), STAFF)) == {moved.pk: "needs_repacking"}
    packing.slips([moved.pk])
    with refused("needs_repacking"):
        by_staff(moved, deliveries.ship, deliveries.Tracking())
    labels.export([moved.pk])
    assert batches.ship([moved.pk], STAFF).shipped == [moved.pk]


def test_staff_who_have_checked_the_box_can_ship_an_order_that_changed(api, orders):
    order, packer = orders[0], api(in_role("Warehouse"))
    packing.slips([order.pk])
    by_staff(order, cancellations.refund, cancellations.Credit({line_ids(order)[0]: 1}))
    ship = f"/api/v1/staff/orders/{order.pk}/ship/"
    assert packer.post(ship, {}).status_code == 409
    assert packer.post(ship, {"repacked": True}).json()["status"] == "shipped"


@pytest.mark.parametrize("step", ["ship", "labels"])
def test_the_page_does_nothing_if_an_order_has_dropped_out_since_it_was_drawn(client, orders, step):
    client.force_login(make.owner())
    page = client.get("/admin/orders/order/dispatch/").url
    drawn = client.get(page).context
    by_customer(orders[0], cancellations.cancel, "")
    again = client.post(
        page, {"do": step, "agreed": drawn["agreed"], "to_label": drawn["to_label"]}
    )
    assert "Its status is: Cancelled." in again.text and not Parcel.objects.exists()
