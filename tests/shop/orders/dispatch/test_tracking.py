"""Tracking files, as label tools and spreadsheets write them."""

import pytest
from django.core.management import CommandError, call_command

from shop.core.sheets import BadFile
from shop.orders import deliveries
from shop.orders.changes import Actor
from shop.orders.dispatch import batches, labels
from shop.orders.models import Parcel
from tests.shop.orders.dispatch.test_batches import codes, ids, move
from tests.shop.staff import in_role
from tests.shop.trade import by_staff, line_ids

USPS = "9400111899223197428491"


def numbers(order):
    return [parcel.tracking_number for parcel in order.parcels.all()]


@pytest.mark.parametrize(
    "file",
    [
        "Created Date,Tracking Number,Status,Tracking Status,Zipcode,Carrier,Order ID\n"
        "1/2/30,9400111899223197428400,Refunded,,,USPS,{}\n"
        "1/2/30,9400 1118 9922 3197 4284 91,Purchased,New,97201-1234,USPS,{}\n",
        "Order - Number,Carrier - Name,Shipment - Tracking Number\n#{},Stamps.com,USPS\n",
        'Order ID;Order number;Tracking code\n5550001;Order {};="USPS"\n',
        "Labels of Monday\n\norder\ttracking\n{}.00\t'USPS\n\nPrinted by Sam\n",
    ],
)
def test_each_tool_s_file_ships_the_order_with_its_link(orders, imported, file):
    text = file.replace("{}", str(orders[0].pk))
    if "Zipcode" not in text:
        text = text.replace("USPS", USPS)
    assert imported(text).shipped == [orders[0].pk]
    assert Parcel.objects.get().tracking_url.endswith(
        f"usps.com/go/TrackConfirmAction?tLabels={USPS}"
    )


@pytest.mark.parametrize("for_spreadsheet", [False, True])
def test_our_own_export_comes_back_with_a_number_filled_in(orders, imported, for_spreadsheet):
    file = b"".join(labels.encode(labels.export(ids(orders)), for_spreadsheet=for_spreadsheet))
    outcome = imported(file.removesuffix(b'"",""\r\n') + b'"DHL","JJD0001"\r\n')
    assert (outcome.shipped, numbers(orders[1])) == ([orders[1].pk], ["JJD0001"])
    assert outcome.notes == [
        'Row 2, column "Tracking number": It is left out, as it has no tracking number.'
    ]


def test_several_boxes_are_one_email_and_a_second_import_is_none(
    orders, imported, later, mailoutbox
):
    order = orders[0]
    file = f'Order,Tracking\n{order.pk},BOX1\n{order.pk},BOX1\n{order.pk},"BOX2, BOX3"\n'
    later()
    mailoutbox.clear()
    imported(file)
    again = imported(file)
    later()
    assert (again.shipped, again.unchanged) == ([], [order.pk])
    [email] = mailoutbox
    assert numbers(order) == ["BOX1", "BOX2", "BOX3"] and "BOX3" in email.body
    for parcel in order.parcels.all():
        assert order.status != "delivered"
        by_staff(order, deliveries.track, parcel.pk, Parcel.Status.DELIVERED)
    assert order.status == "delivered"


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        ("{},9.4E+21", '"Tracking": A spreadsheet has rounded'),
        ('{},"9,40011E+21"', '"Tracking": A spreadsheet has rounded'),
        ("{},9400111899223200000000", '"Tracking": A spreadsheet has rounded'),
        ("{},pending", '"Tracking": "pending" is not a tracking number'),
        ("{},GOOD1", '"Tracking": An order for another address'),
        ("{},AB12,javascript:alert(1)", '"Tracking URL": Enter a valid URL'),
        ("ETSY-5,AB12", '"Order": "ETSY-5" is not an order'),
        ("9999,AB12", '"Order": There is no such order'),
    ],
)
def test_a_bad_file_changes_nothing_and_names_row_and_column(orders, imported, row, fault):
    with pytest.raises(BadFile) as bad:
        imported(f"Order,Tracking,Tracking URL\n{orders[0].pk},GOOD1\n{row.format(orders[1].pk)}\n")
    assert bad.value.message.startswith(f"Row 3, column {fault}")
    assert not Parcel.objects.exists()


def test_a_label_for_an_old_address_ships_nothing(orders, imported):
    first, second = ids(orders)
    labels.export([first])
    move(orders[0])
    outcome = imported(f"Order,Tracking,Zip\n{first},AB1,97201\n{second},AB2,10001\n")
    assert codes(outcome) == {first: "needs_repacking", second: "other_address"}
    assert imported(f"Order,Tracking,Zip\n{second},AB2,2134\n").shipped == [second]


def test_a_number_for_what_has_left_fills_a_gap_and_never_ships_more(orders, imported):
    part, whole = orders
    by_staff(part, deliveries.ship, deliveries.Tracking(), {line_ids(part)[0]: 1})
    batches.ship([whole.pk], Actor.staff(None), "FedEx")
    outcome = imported(f"Order,Tracking\n{part.pk},AB1\n{whole.pk},794644790132\n")
    assert (outcome.tracked, codes(outcome)) == ([whole.pk], {part.pk: "partly_shipped"})
    assert whole.parcels.get().tracking_url.endswith("trknbr=794644790132")
    assert codes(imported(f"Order,Tracking\n{whole.pk},AB3\n")) == {whole.pk: "already_shipped"}


def test_the_api_and_the_command_take_the_same_file(api, orders, tmp_path, capsys):
    path, packer = tmp_path / "labels.csv", api(in_role("Warehouse"))
    path.write_text(f"Order,Tracking\n{orders[0].pk},AB1\n")
    call_command("import_tracking", path, "--dry-run")
    body = {"csv": path.read_text()}
    agreed = {"If-Match": packer.post("/api/v1/staff/shipments/import/preview/", body)["ETag"]}
    done = packer.post("/api/v1/staff/shipments/import/", body, headers=agreed).json()
    assert done["shipped"] == [orders[0].pk]
    call_command("import_tracking", path)
    assert capsys.readouterr().out.endswith("Orders shipped: 0. Imported before: 1.\n")
    path.write_text("Name,Tracking\nSam,AB1\n")
    with pytest.raises(CommandError, match="Order number"):
        call_command("import_tracking", path)
