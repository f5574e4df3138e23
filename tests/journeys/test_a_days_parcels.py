"""A morning in the warehouse."""

import csv

from playwright.sync_api import expect

from shop.orders.dispatch import batches
from shop.orders.models import Parcel
from tests.shop import factories as make
from tests.shop.staff import in_role


def test_40_orders_are_picked_packed_labelled_and_shipped_in_under_15_clicks(visit, tmp_path):
    goods = [make.variant("3.00", name=f"Zebra cup {n}", sku=f"ZEB-{n}") for n in range(3)]
    buyer = make.customer()
    for number in range(40 - len(batches.waiting())):
        make.order(buyer, {goods[number % 3]: 1 + number % 2})
    waiting, clicks = batches.waiting(), []
    desk = visit(in_role("Warehouse").email, "/admin/")

    def click(target):
        clicks.append(target)
        target.click()

    def press(name):
        click(desk.get_by_role("button", name=name))

    click(desk.get_by_role("link", name="Orders to ship"))
    # The admin's script hears only the ticks that are made after it has loaded.
    desk.wait_for_url("**/orders/order/?*")
    click(desk.locator("#action-toggle"))
    # Opening a list and choosing from it, as for the file below, are two clicks.
    clicks += ["open", "choose"]
    desk.locator("select[name=action]").select_option(label="Pack and ship")
    press("Run")
    with desk.context.expect_page() as picking:
        press("Picking list")
    expect(picking.value.get_by_role("row", name="ZEB-0")).to_have_count(1)
    with desk.context.expect_page() as slips:
        press("Packing slips")
    expect(slips.value.get_by_role("article")).to_have_count(40)
    with desk.expect_download() as download:
        press("Export for a label tool")

    with download.value.path().open(encoding="utf-8-sig") as file:
        numbers = [int(row["Order number"]) for row in csv.DictReader(file)]
    bought = tmp_path / "labels.csv"
    bought.write_text("Order ID,Tracking Number\n" + "".join(f"{n},1Z{n:016}\n" for n in numbers))
    clicks += ["open", "choose"]
    desk.locator("#id_file").set_input_files(bought)
    press("Import and ship")
    expect(desk.get_by_role("heading", name="Orders shipped: 40.")).to_be_visible(timeout=30_000)
    assert Parcel.objects.filter(order__in=waiting, tracking_url__contains="ups.com").count() == 40
    assert len(clicks) < 15
