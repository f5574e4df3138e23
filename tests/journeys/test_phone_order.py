"""An owner on the phone with a customer."""

from playwright.sync_api import expect

from shop.orders.models import Order
from tests.shop import factories as make


def test_the_owner_takes_an_order_and_the_customer_pays_by_its_link(visit, phone):
    teapot = make.variant("30.00", 5, name="Zebra teapot", sku="ZEB-1")
    make.variant("12.00", 5, name="Zebra saucer")
    caller = make.customer(name="Quentin Caller")
    desk = visit("owner@example.com", "/admin/orders/order/")
    desk.get_by_role("link", name="New order").click()
    desk.wait_for_load_state()
    search = desk.get_by_placeholder("Name or code")
    search.fill("zeb-1")
    search.press("Enter")
    desk.get_by_label("Quantity").fill("2")
    desk.wait_for_load_state()
    desk.get_by_placeholder("Find a customer").fill("quentin")
    desk.get_by_role("button", name="Quentin Caller").click()
    expect(desk.get_by_label("Postcode").or_(desk.get_by_label("ZIP"))).to_have_value("97201")
    desk.get_by_role("button", name="Show the total").click()
    with desk.expect_navigation():
        desk.get_by_label("Express").check()
    desk.get_by_role("button", name="Place order and send link").click()

    desk.get_by_role("link", name="Edit items").click()
    desk.wait_for_load_state()
    desk.get_by_label("Remove: Zebra teapot").fill("1")
    search.fill("zebra sau")
    desk.get_by_role("button", name="Zebra saucer").click()
    desk.get_by_role("button", name="Preview").click()
    expect(desk.get_by_text("Added 1 × Zebra saucer, at $12.00 each.")).to_be_visible()
    desk.get_by_role("button", name="Edit items").click()
    link = desk.get_by_label("Link to pay").input_value()

    home = phone(path=link)
    home.get_by_role("button", name="Pay $").click()
    home.get_by_role("button", name="Pay").first.click()
    expect(home.get_by_role("heading", name="Thank you")).to_be_visible()
    order = Order.objects.get(customer=caller)
    assert (order.status, order.subtotal, order.shipping_name[:7]) == ("confirmed", 4200, "Express")
    assert order.goods[0].variant == teapot
