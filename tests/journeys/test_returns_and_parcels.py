"""Parcels, refunds and returns as customers and staff meet them on a phone."""

from playwright.sync_api import expect

from shop.accounts.models import User
from shop.demo import store
from shop.orders import deliveries
from shop.orders.deliveries import Tracking
from shop.refunds.requests import request_return
from tests.journeys.steps import PHONE, bought, open_chat, press, variant_of
from tests.shop import factories
from tests.shop.staff import in_role
from tests.shop.trade import by_customer, by_staff, in_stock, line_ids, refunds_of

SHIRT, COMPASS = "Blue Oxford Shirt", "Brass Pocket Compass"


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def send(admin, name):
    press(admin, name)
    admin.wait_for_url("**/change/")


def compasses(count):
    return factories.order(User.objects.get(email=store.SHOPPER), {variant_of(COMPASS): count})


def test_two_parcels_are_told_apart_by_staff_and_by_their_customer(phone):
    order = bought(store.SHOPPER, SHIRT, COMPASS)
    sent = [Tracking(name, "1", f"https://example.com/{name}") for name in ("Post", "Courier")]
    for line, tracking in zip(line_ids(order), sent, strict=True):
        by_staff(order, deliveries.ship, tracking, {line: 1})
    first = order.parcels.first()

    admin = phone(store.OWNER, f"/admin/orders/order/{order.pk}/do/tracking/")
    admin.get_by_label("Parcel").select_option(str(first.pk))
    expect(admin.get_by_label("Carrier")).to_have_value("Post")
    admin.get_by_label("Tracking number").fill("2")
    send(admin, "Correct tracking")
    first.refresh_from_db()
    assert Tracking.of(first) == Tracking("Post", "2", "https://example.com/Post")

    page = phone(store.SHOPPER, f"/orders/{order.pk}/receipt/")
    page.get_by_role("radio", name=COMPASS).check()
    press(page, "Review")
    expect(page.locator(".steps")).to_contain_text(COMPASS)
    expect(page.locator(".steps")).not_to_contain_text(SHIRT)


def test_staff_choose_which_unit_to_refund_and_unshipped_ones_go_back_into_stock(phone):
    order = compasses(3)
    by_staff(order, deliveries.ship, Tracking(), {line_ids(order)[0]: 2})
    shelf = in_stock(variant_of(COMPASS))
    admin = phone(store.OWNER, f"/admin/orders/order/{order.pk}/change/")

    for which, to_ship, restocked in ((", shipped", 1, 0), (", not shipped", 0, 1)):
        follow(admin, "Refund")
        admin.get_by_label(which).fill("1")
        send(admin, "Refund")
        assert order.lines.get().to_ship == to_ship
        assert in_stock(variant_of(COMPASS)) == shelf + restocked


def test_the_warehouse_receives_part_of_a_return_and_only_support_can_pay_it_out(phone):
    order = factories.deliver(compasses(3))
    request = by_customer(order, request_return, {line_ids(order)[0]: 3})
    shelf, path = in_stock(variant_of(COMPASS)), f"/admin/refunds/return/{request.pk}/change/"

    warehouse = phone(in_role("Warehouse").email, path)
    follow(warehouse, "Receive")
    warehouse.get_by_label(COMPASS, exact=True).fill("2")
    warehouse.get_by_label(f"{COMPASS}, damaged").fill("1")
    send(warehouse, "Receive")
    expect(warehouse.get_by_role("link", name="Pay out")).to_have_count(0)
    assert (refunds_of(order), in_stock(variant_of(COMPASS))) == ([], shelf + 1)

    support = phone(in_role("Support").email, path)
    follow(support, "Pay out")
    send(support, "Pay out")
    assert refunds_of(order) == [("48.00", "Deposit")]


def test_a_withdrawn_order_gives_the_return_address_and_then_reads_as_returned(phone):
    order = compasses(1)
    by_staff(order, deliveries.ship, Tracking())
    page = phone(store.SHOPPER, f"/orders/{order.pk}/withdraw/")
    press(page, "Review")
    press(page, "Confirm withdrawal")
    expect(page.locator(".notice", has_text="Send it to")).to_contain_text("1 Market Square")
    widget = open_chat(page)
    press(widget, "My orders")
    press(widget, f"Show order {order.pk}")
    expect(widget.locator(".notice", has_text="Send it to")).to_contain_text("1 Market Square")
    expect(page.get_by_text("Confirm receipt")).to_have_count(0)

    admin = phone(store.OWNER, f"/admin/orders/order/{order.pk}/change/")
    follow(admin, "Receive")
    send(admin, "Receive")
    expect(admin.locator("h1.bo-title")).to_contain_text("Returned")
    expect(admin.get_by_role("link", name="Update a parcel")).to_have_count(0)
    page.reload()
    expect(page.locator("main .badge").first).to_have_text("Returned")
    expect(page.locator("main")).not_to_contain_text("Back in stock")


def test_whoever_hands_out_a_role_can_read_all_that_it_allows(phone):
    admin = phone(store.OWNER, "/admin/accounts/user/add/")
    allows = admin.locator("label", has_text="Warehouse").get_by_text("receive a return")
    allows.scroll_into_view_if_needed()
    expect(allows).to_be_in_viewport(ratio=0.99)
    expect(allows).not_to_contain_text("pay out")
    assert admin.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
