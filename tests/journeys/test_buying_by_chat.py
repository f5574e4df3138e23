"""Buying by chat: a real server, socket, SDK and browser.

The model is scripted, so this shows that the parts work together, not how well a model shops.
"""

import io
import re
from decimal import Decimal

import httpx2
import pytest
from django.core.management import call_command
from playwright.sync_api import expect

from shop.accounts import tokens
from shop.accounts.models import User
from shop.demo import store
from shop.deposits import services as deposits
from shop.operations import audit
from shop.orders.models import Order
from shop.payments import sandbox
from shop.payments.models import Payment
from shop.sales import index, services
from shop.sales.models import Picture, Product, Variant
from tests.chat import browser
from tests.chat.wire import Chat
from tests.journeys.steps import PHONE, approve, open_chat, press
from tests.scripted_model import call, say

SHIRT = "Ocean Blue Shirt"


@pytest.fixture
def bearer(demo, shared):
    catalogue = shared / "data/catalogues/shopify-apparel.csv"
    call_command("import_products", str(catalogue), stdout=io.StringIO())
    # The file links its pictures on another host.
    Picture.objects.exclude(link="").delete()
    services.count_stock(Variant.objects.get(product__name=SHIRT).pk, 1)  # the file tracks none
    index.refresh(Product.objects.values_list("pk", flat=True))
    token = tokens.issue(User.objects.get(email=store.SHOPPER), "test")
    return {"Authorization": f"Bearer {token}"}


def stock():
    return Variant.objects.get(product__name=SHIRT).stock


def assert_one_shirt_bought(server, bearer, stock_before):
    with httpx2.Client(base_url=f"{server.url}/api/v1", headers=bearer, trust_env=False) as api:
        [order] = api.get("/orders/").json()["results"]
        balance = api.get("/deposit/").json()["balance"]
    # 50.00 in the file, and 5.00 for standard shipping to Oregon, which has no sales tax.
    assert (Decimal(order["total"]), Decimal(balance)) == (55, 945)
    assert stock() == stock_before - 1
    assert audit.faults() == []


def test_one_message_leads_to_an_approval_and_approving_twice_buys_once(server, bearer, model):
    def open_the_shirt(seen):
        [shirt] = [row for row in seen.result["results"] if row["name"] == SHIRT]
        return call("products_retrieve", id=shirt["id"])

    model.script(
        call("products_list", q="ocean blue shirt"),
        open_the_shirt,
        lambda seen: call("cart_add", variant=seen.result["variants"][0]["id"], quantity=1),
        call("orders_create", payment="deposit"),
        lambda seen: say(f"Order {seen.result['id']} is on its way."),
    )
    before = stock()
    chat = Chat(server.url, bearer)
    frames = chat.say("Buy me the ocean blue shirt with my deposit")

    results = [(result["tool"], result["ok"]) for result in frames.all("tool_result")]
    assert set(results) == {
        ("products_list", True),
        ("products_retrieve", True),
        ("cart_add", True),
    }
    assert {name for name, _ in results} | {"orders_create"} <= set(model.requests[0].tools)
    approval = frames.one("approval")
    assert all(words in approval["html"] for words in (SHIRT, "12 Alder Lane", "55.00"))
    assert (Order.objects.count(), stock()) == (0, before)

    chat.send("approve", id=approval["id"])
    chat.send("approve", id=approval["id"])
    assert chat.until().text == f"Order {Order.objects.get().pk} is on its way."
    assert chat.until().types == ["error", "done"]
    chat.close()
    assert_one_shirt_bought(server, bearer, before)


def test_with_no_model_a_shopper_buys_a_blue_shirt_in_the_widget(server, bearer, visit):
    before = stock()
    page = visit(store.SHOPPER)
    widget = open_chat(page)
    browser.say(page, "I need a blue shirt")
    shirt = widget.get_by_role("listitem").filter(has_text=SHIRT)
    shirt.get_by_role("button", name="Add to cart").click()
    press(widget, "Check out")
    expect(widget.locator("[data-clerk-verdict=approve]")).to_be_visible()
    assert not Order.objects.exists()
    approve(widget)

    expect(widget).to_contain_text("no AI model is answering")
    assert page.url == f"{server.url}/"
    assert_one_shirt_bought(server, bearer, before)


def test_on_a_phone_a_shopper_buys_the_thing_on_the_page_with_a_coupon(visit, model):
    def add_what_is_chosen(seen):
        variant = re.search(r"Blue Oxford Shirt\. Chosen: variant (\d+) \(L\)", seen.user)[1]
        return call("cart_add", variant=int(variant), quantity=1)

    model.script(
        add_what_is_chosen,
        call("cart_apply_coupons", codes=["WELCOME10"]),
        call("orders_create", payment="deposit"),
        say("It is ordered."),
    )
    page = visit(store.SHOPPER, "/products/blue-oxford-shirt/", viewport=PHONE)
    page.get_by_role("radio", name="L", exact=True).check()
    widget = open_chat(page)
    expect(widget).to_contain_text("You are chatting with an AI")
    browser.say(page, "Buy this one with WELCOME10")

    # 48.00 less 10%, and 5.00 for shipping to Oregon, which has no sales tax.
    expect(widget.locator("[data-approval]")).to_contain_text(re.compile(r"Total\s*\$48\.20"))
    expect(page.locator("[data-cart-count]")).to_have_text("1")
    page.set_viewport_size({**PHONE, "height": 490})  # as the keyboard leaves it
    expect(widget.locator("[data-clerk-verdict=approve]")).to_be_in_viewport(ratio=1)
    expect(widget.get_by_role("textbox", name="Message")).to_be_in_viewport(ratio=1)
    approve(widget)

    expect(widget).to_contain_text("It is ordered.")
    expect(page.locator("[data-cart-count]")).not_to_have_text("1")
    order = Order.objects.get()
    assert (order.total, order.lines.get().variant.label) == (4820, "L")
    assert deposits.balance(order.customer) == 100000 - 4820


def test_a_guest_orders_by_the_chats_own_form(visit):
    page = visit()
    widget = open_chat(page)
    browser.say(page, "I need a compass")
    press(widget, "Add to cart")
    press(widget, "Order as a guest")
    for label, value in {
        "Email": "guest@example.com",
        "Full name": "A Guest",
        "Street address": "1 Main Street",
        "City": "Portland",
        "State or region": "Oregon",
        "Postcode": "97201",
    }.items():
        widget.get_by_label(label, exact=True).fill(value)
    press(widget, "Continue")
    expect(widget.get_by_role("radio")).not_to_have_count(0)
    widget.get_by_label("Pay with").last.select_option("bank_transfer")
    press(widget, "Review order")
    approve(widget)
    order = Order.objects.get()
    assert (order.email, order.customer, order.total) == ("guest@example.com", None, 2900)


def test_a_saved_card_is_chosen_by_its_name(visit):
    shopper = User.objects.get(email=store.SHOPPER)
    older, _newer = (sandbox.save_method(shopper, name) for name in ("Visa 4242", "Amex 0005"))
    page = visit(store.SHOPPER)
    widget = open_chat(page)
    browser.say(page, "I need a compass")
    press(widget, "Add to cart")
    widget.get_by_label("Pay with").select_option("saved")
    widget.locator("[name=saved_method]").select_option(label="Visa 4242")
    press(widget, "Check out")
    approve(widget)
    assert Payment.objects.get().method == older


def test_with_no_model_this_one_means_the_product_on_the_page(visit):
    page = visit(path="/products/stovetop-kettle/")
    widget = open_chat(page)
    browser.say(page, "is this one in stock?")
    expect(widget.locator(".clerk-card")).to_contain_text(re.compile("Kettle.*Sold out", re.S))
