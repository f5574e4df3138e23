"""Buying an imported product by chat: a real server, socket, SDK and browser.

The model is scripted, so this shows that the parts work together, not how well a model shops.
"""

import io
from decimal import Decimal

import httpx2
import pytest
from django.core.cache import cache
from django.core.management import call_command
from playwright.sync_api import expect

from shop.accounts import tokens
from shop.accounts.models import User
from shop.orders.models import Order
from shop.project import audit
from shop.project.asgi import application
from shop.project.demo import store
from shop.sales.models import Variant
from tests.chat import browser
from tests.chat.wire import Chat, Server
from tests.scripted_model import ScriptedModel, call, say

SHIRT = "Ocean Blue Shirt"


@pytest.fixture
def server(transactional_db, shared, settings):
    # Setting it again makes the chat read the environment's model afresh, now and afterwards.
    settings.CLERK = {**settings.CLERK}
    cache.clear()
    passwords = store.load()
    catalogue = shared / "data/catalogues/shopify-apparel.csv"
    call_command("import_products", str(catalogue), stdout=io.StringIO())
    server = Server(application)
    server.password = passwords[store.SHOPPER]
    yield server
    server.stop()


@pytest.fixture
def bearer(server):
    token = tokens.issue(User.objects.get(email=store.SHOPPER), "test")
    return {"Authorization": f"Bearer {token}"}


@pytest.fixture
def model(monkeypatch):
    with ScriptedModel() as scripted:
        for name, value in scripted.env.items():
            monkeypatch.setenv(name, value)
        yield scripted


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
    assert results == [("products_list", True), ("products_retrieve", True), ("cart_add", True)]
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


def test_a_search_takes_two_model_requests_and_at_most_20000_bytes(server, bearer, model):
    model.always = lambda seen: say("Here.") if seen.results else call("products_list", q=words)
    for words in ("blue shirt", "jacket", "a gift under $50"):
        model.requests.clear()
        chat = Chat(server.url, bearer)
        assert chat.say(f"Search for {words}").one("tool_result")["data"]["results"]
        chat.close()
        assert len(model.requests) == 2
        assert model.bytes <= 20_000


def test_with_no_model_a_shopper_buys_a_blue_shirt_in_the_widget(server, bearer, chromium):
    before = stock()
    with browser.open_page(chromium, server.url) as page:
        page.goto("/accounts/login/")
        page.locator("[name=login]").fill(store.SHOPPER)
        page.locator("[name=password]").fill(server.password)
        page.keyboard.press("Enter")
        page.wait_for_url("/")

        page.locator(".clerk-launcher").click()
        widget = page.locator(".clerk-panel")
        browser.say(page, "I need a blue shirt")
        shirt = widget.get_by_role("listitem").filter(has_text=SHIRT)
        shirt.get_by_role("button", name="Add to cart").click()
        widget.get_by_role("button", name="Check out").last.click()
        approve = widget.locator("[data-clerk-verdict=approve]")
        approve.wait_for()
        assert not Order.objects.exists()
        approve.click()

        expect(widget.locator("[data-approval-state]")).to_have_text("Done", timeout=15_000)
        expect(widget).to_contain_text("no AI model is answering")
        assert page.url == f"{server.url}/"
    assert_one_shirt_bought(server, bearer, before)
