"""What is told, as a receiver verifies it."""

import io
import json

import pytest
from django.core.management import call_command
from django.db import connection, transaction
from django.dispatch import Signal
from django.test.utils import CaptureQueriesContext

from shop.accounts.models import Address
from shop.accounts.shopper import Shopper
from shop.carts import coupons
from shop.carts import services as carts
from shop.core.models import Shop
from shop.jobs.models import Job
from shop.orders import access, amendments, changes, deliveries
from shop.orders.changes import Actor, changing
from shop.orders.models import Order
from shop.privacy import erasure
from shop.refunds import cancellations, decisions, requests
from shop.sales import duplicating, services
from shop.sales.models import Product
from shop.webhooks.models import Delivery, Webhook
from tests.shop import factories as make
from tests.shop.giftcards import cards
from tests.shop.imports.files import make_past
from tests.shop.staff import in_role
from tests.shop.trade import by_customer, by_staff, line_ids


def types(messages):
    return [each["type"] for each in messages]


def moves(messages):
    found = [move for each in messages for move in each["data"].get("moves", ())]
    return [(each["sku"], each["change"], each["stock"], each["reason"]) for each in found]


@pytest.fixture
def mug(heard):
    made = make.variant("10.00", 9, sku="MUG", name="Mug ☕")
    heard()
    return made


def test_an_order_is_told_at_each_step_as_it_stood_then(heard, mug):
    make.tax("10")
    order = make.order(make.customer(), {mug: 3})
    [line] = line_ids(order)
    first = by_staff(order, deliveries.ship, deliveries.Tracking("Post", "T1"), {line: 1})
    by_staff(order, deliveries.track, first.pk, first.Status.DELIVERED)
    make.deliver(order)
    by_staff(order, cancellations.refund, cancellations.Credit(amount=150, reason="Late"))

    placed, paid, shipped, _tracked, _rest, delivered, refunded = told = heard("order")
    steps = ["placed", "paid", "shipped", "changed", "shipped", "delivered", "refunded"]
    assert types(told) == [f"order.{each}" for each in steps]
    sold = placed["data"]["order"]
    assert list(placed) == ["type", "timestamp", "data"] and paid["data"] == placed["data"]
    assert (sold["id"], sold["status"], sold["total"]) == (order.pk, "confirmed", "33.00")
    assert sold["address"]["postcode"] == make.ADDRESS["postcode"]
    wanted = {"sku": "MUG", "name": "Mug ☕", "to_ship": 3, "tax": "3.00", "tax_rate": "10"}
    assert wanted.items() <= sold["lines"][0].items()
    assert sold["documents"][0]["number"].startswith("INV-")
    assert shipped["data"]["parcel"]["tracking_number"] == "T1"
    assert shipped["data"]["order"]["lines"][0]["to_ship"] == 2
    assert delivered["data"]["order"]["status"] == "delivered"
    assert refunded["data"]["refund"]["amount"] == "1.50"


def test_a_warehouse_hears_of_fewer_items_though_it_listens_for_no_refund(heard, mug):
    order = make.order(make.customer(), {mug: 3})
    assert moves(heard()) == [("MUG", -3, 6, "sold")]

    by_staff(order, cancellations.refund, cancellations.Credit({line_ids(order)[0]: 1}))
    told = heard()
    assert types(told)[:2] == ["order.refunded", "order.changed"]
    assert told[1]["data"]["order"]["lines"][0]["to_ship"] == 2

    by_customer(order, amendments.change_address, Address(**make.ADDRESS | {"line1": "2 New Road"}))
    [moved] = heard()
    assert moved["type"] == "order.changed"
    assert moved["data"]["order"]["address"]["line1"] == "2 New Road"

    by_customer(order, cancellations.cancel, "Mistake")
    told = heard()
    assert types(told) == ["order.cancelled", "order.refunded", "stock.changed"]
    assert moves(told)[0][:2] == ("MUG", 2)


def test_each_step_of_a_return_is_told(heard, mug):
    order = make.deliver(make.order(make.customer(), {mug: 4}))
    [line] = line_ids(order)
    heard()

    def after(act, service, *args, **kwargs):
        act(order, service, *args, **kwargs)
        return [each["type"].removeprefix("return.") for each in heard()]

    def by_packer(order, service, *args, **kwargs):
        with changing(order.pk, Actor.staff(in_role("Warehouse"))) as change:
            service(change, *args, **kwargs)

    def last():
        return order.returns.first().pk

    assert after(by_customer, requests.request_return, {line: 1}, "No") == ["requested"]
    assert after(by_staff, decisions.reject, last(), "Used") == ["rejected"]
    assert after(by_staff, requests.request_return, {line: 1}, "No") == ["requested", "approved"]
    assert after(by_customer, decisions.cancel, last()) == ["cancelled"]
    after(by_customer, requests.request_return, {line: 2}, "No")
    assert after(by_staff, decisions.approve, last()) == ["approved"]
    one = {"restock": True, "arrivals": [decisions.Arrival(line, 1)]}
    assert after(by_packer, decisions.receive, last(), **one) == ["arrived", "stock.changed"]
    assert after(by_customer, decisions.cancel, last()) == ["changed"]
    by_staff(order, decisions.settle, last())
    refunded, settled = heard()
    assert types([refunded, settled]) == ["order.refunded", "return.settled"]
    assert (settled["data"]["return"]["id"], settled["data"]["return"]["refund"]) == (
        last(),
        "10.00",
    )


def test_what_is_rehearsed_undone_imported_or_only_noted_is_not_told(heard, mug):
    buyer = make.customer()
    order = make.order(buyer, {mug: 1})
    heard()

    with changing(order.pk, Actor.staff(None), rehearse=True) as change:
        cancellations.cancel(change, "What if")
    with transaction.atomic():
        make.order(buyer, {mug: 1})
        services.count_stock(mug.pk, 50)
        transaction.set_rollback(True)
    with changing(order.pk, Actor.staff(None)) as change:
        change.remarks.append("A difficult customer")
    make_past("Old", buyer.email)
    call_command("index_products", stdout=io.StringIO())

    assert heard() == []


def test_a_message_holds_no_link_code_or_note(heard, mug):
    Shop.objects.update(bank_details="Bank")
    guest = {"email": "guest@example.com", "new_address": make.ADDRESS}
    shopper, code = Shopper(guest="g"), cards.issued("4.00").code
    carts.add(shopper, mug.pk, 1)
    coupons.apply(shopper, [code])
    order = make.order(shopper, {}, "bank_transfer", **guest)
    with changing(order.pk, Actor.staff(None)) as change:
        change.remarks.append("A difficult customer")
        change.note("Something changed.")

    told = heard("order")
    assert types(told) == ["order.placed", "order.changed"]
    assert [each["amount"] for each in told[0]["data"]["order"]["payments"]] == ["4.00", "6.00"]
    for secret in (order.link_key, access.pay_path(order), code[:9], "difficult", "pay_url"):
        assert secret not in json.dumps(told)


def test_products_and_stock_are_told_by_every_route(heard, api, client):
    owner = make.owner()
    staff, _ = api(owner), client.force_login(owner)
    body = {"name": "Cap", "variants": [{"sku": "CAP", "regular_price": "5.00", "stock": 2}]}
    made = staff.post("/api/v1/staff/products/", body).json()
    told = heard()
    assert types(told) == ["stock.changed", "product.created"]
    assert told[1]["data"]["product"] == made

    variant = f"/api/v1/staff/variants/{made['variants'][0]['id']}/"
    staff.put(f"{variant}stock/", {"stock": 7})
    assert moves(heard()) == [("CAP", 5, 7, "counted")]
    staff.patch(variant, {"regular_price": "6.00"})
    [changed] = heard()
    assert changed["type"] == "product.changed"
    assert changed["data"]["product"]["variants"][0]["price"] == "6.00"

    def in_admin(action, **more):
        chosen = {"action": action, "_selected_action": made["id"]}
        client.post("/admin/sales/product/", chosen | more)
        return heard()

    assert types(in_admin("withdraw")) == ["product.changed"]
    assert in_admin("reindex") == []
    duplicating.duplicate(made["id"])
    assert types(heard("product")) == ["product.created"]
    services.change_product(made["id"], {"name": "Gone before it is told"})
    [deleted] = in_admin("delete_selected", post="yes")
    assert deleted["type"] == "product.deleted"
    assert deleted["data"]["product"]["variants"][0]["sku"] == "CAP"


def test_an_import_makes_one_job_and_an_order_goes_ahead_of_it(heard, mug, tmp_path):
    def load(count, stock, *options):
        rows = [f"p{n},Thing {n},S{n},5.00,shopify,{stock}" for n in range(count)]
        head = (
            "Handle,Title,Variant SKU,Variant Price,Variant Inventory Tracker,Variant Inventory Qty"
        )
        (file := tmp_path / "products.csv").write_text("\n".join([head, *rows]))
        call_command("import_products", file, *options, stdout=io.StringIO())

    load(101, 3)
    make.order(make.customer(), {mug: 1})
    assert Job.objects.filter(task__contains="webhooks").count() == 1
    told = heard()
    orders = ["order.placed", "order.paid"]
    assert types(told) == [*orders, *["stock.changed"] * 3, *["product.created"] * 101]
    assert len(moves(told)) == 102

    load(101, 3)
    assert heard() == []
    load(1, 5, "--update-stock")
    assert moves(heard()) == [("S0", 2, 5, "counted")]


def test_a_webhook_gets_only_the_events_that_it_chose(heard, webhook, mug):
    Webhook.objects.update(events=["order.paid"])
    make.order(make.customer(), {mug: 1})
    Product.objects.filter(pk=make.variant().product_id).delete()

    assert types(heard()) == ["order.paid"]


@pytest.mark.postgres
@pytest.mark.parametrize("payment", ["deposit", "bank_transfer"])
def test_a_checkout_asks_nothing_of_no_webhooks_and_no_more_of_five_than_of_one(
    db, payment, monkeypatch
):
    Shop.objects.filter(pk=Shop.current().pk).update(bank_details="Bank")
    mug = make.variant()

    def queries():
        buyer = make.customer()
        with CaptureQueriesContext(connection) as made:
            make.order(buyer, {mug: 1}, payment)
        return [each["sql"] for each in made]

    def add():
        Webhook.objects.create(url="https://receiver.example/", events=["order.placed"])

    add()
    queries()
    with_one = queries()
    for _ in range(4):
        add()
    assert len(queries()) == len(with_one)
    Webhook.objects.all().delete()
    without = queries()
    monkeypatch.setattr(changes, "finished", Signal())
    assert len(queries()) == len(without) < len(with_one)


@pytest.mark.postgres
def test_erasure_empties_the_log_of_one_customer(heard, mug, api):
    pat, sam = make.customer("10.00"), make.customer()
    for each in (pat, sam):
        make.deliver(make.order(each, {mug: 1}))
    heard()
    assert "Warehouse" in api(pat).get("/api/v1/account/export/").text

    erasure.erase(pat)

    log = str(list(Delivery.objects.values()))
    assert (pat.email in log, sam.email in log) == (False, True)
    assert Order.objects.count() == 2
