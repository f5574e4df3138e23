from playwright.sync_api import expect

from shop.demo import store
from shop.deposits import services as deposits
from shop.refunds.models import Return
from tests.chat import browser
from tests.journeys.steps import approve, bought, open_chat, press
from tests.scripted_model import call, say
from tests.shop import factories

SHIRT, COMPASS, JACKET = "Blue Oxford Shirt", "Brass Pocket Compass", "Harbour Rain Jacket"


def test_a_return_by_chat_is_approved_and_received_and_the_deposit_gets_the_money(visit, model):
    order = factories.deliver(bought(store.SHOPPER, SHIRT, COMPASS))

    def send_the_shirt_back(seen):
        [line] = [line["id"] for line in seen.result["lines"] if line["name"] == SHIRT]
        items = [{"line": line, "quantity": 1}]
        return call("orders_return", id=order.pk, items=items, reason="Too small")

    model.script(call("orders_retrieve", id=order.pk), send_the_shirt_back, say("Requested."))
    page = visit(store.SHOPPER)
    widget = open_chat(page)
    browser.say(page, "I want to send the shirt back")
    expect(widget.locator("[data-approval]")).to_contain_text("$48.00")
    assert not Return.objects.exists()
    approve(widget)
    expect(widget).to_contain_text("Requested.")

    admin = visit(store.OWNER, "/admin/refunds/return/")
    admin.get_by_role("link", name=str(Return.objects.get())).click()
    for action in ("Approve", "Receive"):
        # 48.00, 24.00 and 5.00 for shipping were paid, and none of it is back yet.
        assert deposits.balance(order.customer) == 92300
        admin.get_by_role("link", name=action, exact=True).click()
        press(admin, action)
        admin.wait_for_url("**/change/")

    assert deposits.balance(order.customer) == 97100
    press(widget, "My balance")
    expect(widget.locator(".figure")).to_have_text("$971.00")


def test_with_no_model_several_lines_go_back_in_one_request(visit):
    order = factories.deliver(bought(store.SHOPPER, SHIRT, COMPASS, JACKET))
    widget = open_chat(visit(store.SHOPPER))
    press(widget, "My orders")
    press(widget, f"Show order {order.pk}")
    widget.get_by_text("Return items").click()
    for name in (SHIRT, JACKET):
        widget.get_by_role("checkbox", name=name).check()
    press(widget, "Review the return")
    approve(widget)
    assert {item.line.name for item in Return.objects.get().items.all()} == {SHIRT, JACKET}


def test_with_no_model_one_of_several_lines_is_swapped(visit):
    order = bought(store.SHOPPER, SHIRT, JACKET)
    before = dict(order.lines.values_list("name", "variant"))
    widget = open_chat(visit(store.SHOPPER))
    press(widget, "My orders")
    press(widget, f"Show order {order.pk}")
    widget.get_by_text("Swap size or colour").click()
    widget.get_by_role("checkbox", name=JACKET).check()
    press(widget, "Review the swap")
    approve(widget)
    assert [x.name for x in order.lines.all() if x.variant_id != before[x.name]] == [JACKET]
