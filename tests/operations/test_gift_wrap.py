"""examples/gift_wrap, installed beside the wheel and set up as its README says.

The model is scripted, so this shows that the app's operations reach it as tools, not how well a
model picks them.
"""

import re
import subprocess
import sys

import httpx2
import pytest
from playwright.sync_api import expect

from tests.chat import browser
from tests.conftest import ROOT
from tests.journeys.steps import PHONE, approve, open_chat
from tests.operations.processes import Shopclerk, eventually
from tests.scripted_model import ScriptedModel, call, say

APP = ROOT / "examples/gift_wrap"
#: Where the demo charges tax.
ADDRESS = {
    "name": "Kim Guest",
    "line1": "1 Main Street",
    "city": "Sacramento",
    "region": "CA",
    "postcode": "95814",
    "country": "US",
}


@pytest.fixture(scope="module")
def model():
    with ScriptedModel() as scripted:
        yield scripted


@pytest.fixture(scope="module")
def shop(installed, model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gift_wrap")
    offline = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation"]
    pip = [sys.executable, "-m", "pip", "install", *offline, "--target", folder / "site", APP]
    subprocess.run(pip, check=True)
    guide = (APP / "README.md").read_text()
    for name, code in re.findall(r"`(\w+\.py)`:\n\n```python\n(.*?)```", guide, re.DOTALL):
        (folder / name).write_text(code)
    shopclerk = Shopclerk(
        folder,
        [installed / "bin/shopclerk"],
        PYTHONPATH=f"{installed}:{folder / 'site'}",
        DJANGO_SETTINGS_MODULE="my_settings",
        **model.env,
    )
    with shopclerk.migrated().server("demo") as server:
        token = shopclerk.do("token", "owner@example.com").strip()
        headers = {"Authorization": f"Bearer {token}"}
        options = {"headers": headers, "timeout": 60, "trust_env": False}
        with httpx2.Client(base_url=f"{server.url}/api/v1", **options) as server.api:
            yield server
        assert "Traceback" not in server.output
    shopclerk.do("audit")


@pytest.fixture
def page(shop, chromium):
    """A guest's, on a phone, with a shirt in the cart."""
    [shirt, *_others] = shop.api.get("/products/?q=Blue Oxford Shirt").json()["results"]
    with browser.open_page(chromium, shop.url, viewport=PHONE, reduced_motion="reduce") as page:
        page.goto(shirt["url"])
        page.get_by_role("button", name="Add to cart").first.click()
        expect(page.locator("[data-cart-count]")).to_have_text("1")
        yield page


def tell(widget, words):
    widget.get_by_role("textbox", name="Message").fill(words)
    widget.page.keyboard.press("Enter")


def newest_order(shop):
    [newest, *_older] = shop.api.get("/staff/orders/").json()["results"]
    return shop.api.get(f"/staff/orders/{newest['id']}/").json()


def test_wrap_is_chosen_at_the_checkout_taxed_invoiced_announced_and_refunded(shop, page):
    page.goto("/checkout/")
    page.get_by_role("textbox", name="Email").fill("kim@example.com")
    page.locator("[name=region]").select_option(ADDRESS["region"])
    for name in ADDRESS.keys() - {"country", "region"}:
        page.locator(f"[name={name}]").fill(ADDRESS[name])
    page.get_by_label("Gift-wrap my order for $4.00").check()
    page.get_by_label("Message for the card").press_sequentially("Happy birthday, <b>Sam</b>!")
    page.get_by_label("Bank transfer").check()
    expect(page.locator("#summary")).to_contain_text("Gift wrap$4.00")
    expect(page.locator("#summary")).to_contain_text("Pay with: Bank transfer")
    expect(page.get_by_role("alert")).to_have_count(0)
    page.get_by_role("button", name="Place order and pay").click()

    card = page.locator(".gift-card")
    expect(card).to_contain_text("Happy birthday, <b>Sam</b>!")
    expect(card).to_have_css("border-top-style", "dashed")
    order = newest_order(shop)
    [wrap], [payment] = order["fees"], order["payments"]
    assert wrap["total"] == "4.29"  # with 7.25%
    assert f"Gift-wrap order {order['id']}" not in shop.output
    shop.api.post(f"/staff/transfers/{payment['id']}/paid/", json={}).raise_for_status()
    eventually(lambda: f"Subject: Gift-wrap order {order['id']}" in shop.output)
    eventually(lambda: "Write on the card: Happy birthday, <b>Sam</b>!" in shop.output)

    refund = {"items": [{"line": wrap["id"]}]}
    assert shop.api.post(f"/staff/orders/{order['id']}/refund/", json=refund).is_success
    for document, total in (("Invoice", "$4.29"), ("Credit note", "-$4.29")):
        page.goto(f"/orders/{order['id']}/")
        page.get_by_role("link", name=document).click()
        expect(page.get_by_role("row", name="Gift wrap")).to_contain_text(total)


def test_the_clerk_adds_wrap_the_open_checkout_follows_and_the_approval_shows_it(shop, page, model):
    model.script(
        call("cart_add_gift_wrap", message="For Sam"),
        lambda seen: say(f"Wrapped, for {seen.result['fees'][0]['subtotal']}."),
        call(
            "orders_create", payment="bank_transfer", email="kim@example.com", new_address=ADDRESS
        ),
        say("It is ordered."),
    )
    page.set_viewport_size({"width": 1280, "height": 900})
    page.goto("/checkout/")
    widget = open_chat(page)
    tell(widget, "It is a present, so please gift-wrap it with a card: For Sam")
    expect(widget).to_contain_text("Wrapped, for 4.00.")
    assert "cart_add_gift_wrap" in model.requests[0].tools
    expect(widget.locator(".totals")).to_contain_text("Gift wrap$4.00")
    expect(page.get_by_label("Gift-wrap my order")).to_be_checked()
    expect(page.get_by_label("Message for the card")).to_have_value("For Sam")

    tell(widget, "Check out by bank transfer")
    expect(widget.locator("[data-approval]")).to_contain_text("Gift wrap$4.00")
    approve(widget)
    order = newest_order(shop)
    assert order["metadata"] == {"gift_wrap": {"wanted": True, "message": "For Sam"}}
    assert [fee["total"] for fee in order["fees"]] == ["4.29"]
