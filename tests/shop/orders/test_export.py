import csv
import io
from decimal import Decimal

import pytest
from asgiref.sync import async_to_sync
from django.core.management import CommandError, call_command
from django.db import connection
from django.test import AsyncClient
from django.test.utils import CaptureQueriesContext

from shop.accounts import services as accounts
from shop.core import money, spreadsheets
from shop.core.models import Shop
from shop.orders import export, reports
from shop.orders.changes import Actor, changing
from shop.orders.models import Document, Order
from shop.refunds.cancellations import Credit, refund
from tests.shop import factories as make
from tests.shop.staff import member

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]

FORMULA = '=HYPERLINK("https://thief.example","Zoë")'


def rows(chunks):
    return list(csv.DictReader(io.StringIO(b"".join(chunks).decode("utf-8-sig"), newline="")))


def trade():
    """A paid order with two tax rates and a refund, and one that awaits a transfer."""
    make.shipping("5.00"), make.tax("10"), make.tax("5.5", tax_class="books")
    Shop.objects.filter(pk=Shop.current().pk).update(bank_details="IBAN 1")
    user = make.customer()
    accounts.save_address(
        user,
        make.ADDRESS | {"name": FORMULA, "region": "MA", "postcode": "02134", "is_default": True},
    )
    mug, book = make.variant("20.00"), make.variant("10.00", tax_class="books")
    paid = make.order(user, {mug: 2, book: 1})
    with changing(paid.pk, Actor.staff(None)) as change:
        refund(change, Credit(amount=1000, reason="-late"))
    return paid, make.order(user, {mug: 1}, "bank_transfer")


def test_an_order_shows_what_was_charged_invoiced_paid_and_refunded():
    trade()
    paid, unpaid = rows(spreadsheets.encode(export.orders(Order.objects.all())))
    expected = {
        "name": f"'{FORMULA}",
        "postcode": "'02134",
        "currency": "USD",
        "subtotal": "50.00",
        "shipping": "5.00",
        "tax": "5.01",
        "total": "60.01",
        "credited": "10.00",
        "invoiced_total": "50.01",
        "paid": "60.01",
        "refunded": "10.00",
        "refund_pending": "0.00",
        "due": "0.00",
        "invoices": "INV-000001",
        "credit_notes": "CN-000001",
        "paid_by": "deposit",
    }
    assert {name: paid[name] for name in expected} == expected
    assert [unpaid[name] for name in ("paid", "invoiced_total", "due")] == ["0.00", "0.00", "27.50"]


def test_invoices_add_up_to_the_tax_report_with_credits_as_numbers_below_zero():
    trade()
    found = rows(spreadsheets.encode(export.documents(Document.objects.all())))
    assert [(row["number"], row["tax_rate"], row["total"][0] == "-") for row in found] == [
        ("INV-000001", "5.5", False),
        ("INV-000001", "10", False),
        ("CN-000001", "5.5", True),
        ("CN-000001", "10", True),
    ]
    assert found[-1]["reason"] == "'-late"
    for reported in reports.tax(reports.Period.of(), reports.Step.YEAR):
        at_rate = [row for row in found if Decimal(row["tax_rate"]) == reported.rate]
        for name in ("net", "tax", "total"):
            assert sum(money.from_decimal(row[name]) for row in at_rate) == getattr(reported, name)


def test_queries_do_not_grow_with_a_batch():
    def queries():
        with CaptureQueriesContext(connection) as seen:
            list(export.orders(Order.objects.all())), list(export.documents(Document.objects.all()))
        return len(seen)

    trade()
    few = queries()
    make.order(make.customer(), {make.variant(): 1})
    assert queries() == few


def test_each_export_follows_the_lists_filter_and_its_permission(client):
    _paid, unpaid = trade()
    client.force_login(member("orders.view_order", "orders.export_order"))
    found = rows(client.get("/admin/orders/order/export/?status__exact=unpaid").streaming_content)
    assert [row["order"] for row in found] == [str(unpaid.pk)]
    assert client.get("/admin/orders/document/export/").status_code == 403

    client.force_login(member("orders.view_document", "orders.export_order"))
    assert len(rows(client.get("/admin/orders/document/export/").streaming_content)) == 4
    assert client.get("/admin/orders/order/export/").status_code == 403


@pytest.mark.django_db(transaction=True)
def test_under_asgi_a_row_is_read_only_when_the_download_reaches_it(monkeypatch):
    monkeypatch.setattr(spreadsheets, "BATCH", 1)
    monkeypatch.setattr(spreadsheets, "_CHUNK", 1)
    _paid, last = trade()
    client = AsyncClient()
    client.force_login(make.owner())

    async def download():
        chunks = aiter((await client.get("/admin/orders/order/export/")).streaming_content)
        start = [await anext(chunks), await anext(chunks)]
        await Order.objects.filter(pk=last.pk).aupdate(name="Changed meanwhile")
        return start + [chunk async for chunk in chunks]

    assert rows(async_to_sync(download)())[-1]["name"] == "Changed meanwhile"


def test_the_command_takes_a_period_and_statuses(tmp_path):
    paid, _unpaid = trade()

    def run(*options):
        call_command("export_orders", str(tmp_path / "orders.csv"), *options)
        return rows([(tmp_path / "orders.csv").read_bytes()])

    today = paid.created.date().isoformat()
    assert len(run("--start", today, "--end", today)) == 2
    assert (len(run("--status", "unpaid")), len(run("--invoices"))) == (1, 4)
    assert run("--end", "2001-01-01") == []
    with pytest.raises(CommandError, match="before the start"):
        run("--start", today, "--end", "2001-01-01")
