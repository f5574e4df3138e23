"""docs/extending/order-actions.md, followed as written: one file, and a running demo."""

import re

import httpx2
import pytest
from playwright.sync_api import expect

from tests.chat import browser
from tests.journeys.steps import approve, open_chat, press
from tests.migrated import migrated
from tests.shop import factories
from tests.shop.project.test_commands import Shop
from tests.test_docs import examples

SETTINGS = 'from shop.project.settings import *\nINSTALLED_APPS.insert(0, "mystore")\n'
TITLE = "Leave a note for the courier"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("mystore"))
    (shop.folder / "mystore").mkdir()
    code = "\n".join(examples("extending/order-actions.md"))
    (shop.folder / "mystore/order_actions.py").write_text(code)
    (shop.folder / "my_settings.py").write_text(SETTINGS)
    shop.env |= {"DJANGO_SETTINGS_MODULE": "my_settings", "PYTHONPATH": str(shop.folder)}
    migrated(shop.folder / "data")
    with shop.serving("demo") as read_until:
        shop.passwords = dict(re.findall(r"(\w+)@example.com +([\w-]+)\n", read_until("Serving")))
        for who in ("owner", "shopper", "friend"):
            token = shop.run("token", f"{who}@example.com")[1]
            options = {"headers": {"Authorization": f"Bearer {token}"}, "trust_env": False}
            setattr(shop, who, httpx2.Client(base_url=f"{shop.url}/api/v1/", timeout=60, **options))
        yield shop


@pytest.fixture
def order(shop):
    rows = shop.shopper.get("products/", params={"q": "tote"}).json()["results"]
    variant = shop.shopper.get(f"products/{rows[0]['id']}/").json()["variants"][0]["id"]
    shop.shopper.post("cart/items/", json={"variant": variant})
    placed = shop.shopper.post(
        "orders/", json={"payment": "deposit", "new_address": factories.ADDRESS}
    )
    return placed.json()["id"]


def stored(shop, order):
    return shop.owner.get(f"staff/orders/{order}/").json()["metadata"].get("courier")


def fault(response):
    return response.status_code, response.json()["errors"][0]["code"]


def sign_in(page, shop, who, path):
    page.goto(f"{shop.url}/accounts/login/?next={path}")
    page.locator("[name=login]").fill(f"{who}@example.com")
    page.locator("[name=password]").fill(shop.passwords[who])
    page.keyboard.press("Enter")
    page.wait_for_url(shop.url + path)


@pytest.mark.parametrize(("who", "prefix"), [("shopper", ""), ("owner", "staff/")])
def test_both_apis_preview_it_and_hold_it_to_the_declaration(shop, order, who, prefix):
    client, path = getattr(shop, who), f"{prefix}orders/{order}/courier-note/"
    assert fault(client.post(path, json={})) == (400, "required")
    assert shop.friend.post(path, json={"note": "Mine"}).status_code == (403 if prefix else 404)

    preview = client.post(f"{path}preview/", json={"note": "Porch"})
    assert preview.json()["steps"] == ["Note for the courier: Porch"]
    agreed = {"If-Match": preview.headers["ETag"]}
    assert fault(client.post(path, json={"note": "Shed"}, headers=agreed)) == (412, "changed")
    assert stored(shop, order) is None
    assert client.post(path, json={"note": "Porch"}, headers=agreed).status_code == 200

    shop.owner.post(f"staff/orders/{order}/prepare/")
    assert fault(client.post(path, json={"note": "Shed"})) == (409, "too_late")
    assert stored(shop, order) == {"note": "Porch", "ring": False}


def test_the_card_and_the_page_offer_it_until_its_check_refuses(shop, order, chromium):
    with browser.open_page(chromium, shop.url) as page:
        sign_in(page, shop, "shopper", f"/orders/{order}/")
        main = page.get_by_role("main")
        main.get_by_role("link", name=TITLE).click()
        main.get_by_label("Note").fill("Shed")
        press(main, "Review")
        press(main, "Confirm the change")
        expect(main).to_contain_text("Done.")
        assert stored(shop, order) == {"note": "Shed", "ring": False}

        main.get_by_role("link", name=TITLE).click()
        main.get_by_label("Note").fill("Garage")
        press(main, "Review")
        expect(main).to_contain_text("Note for the courier: Garage")

        widget = open_chat(page)
        press(widget, "My orders")
        press(widget, f"Show order {order}")
        widget.get_by_text(TITLE).click()
        widget.get_by_label("Note").fill("Porch")
        widget.get_by_label("Ring the bell").check()
        press(widget, "Review")
        approve(widget)

        shop.owner.post(f"staff/orders/{order}/prepare/")
        press(main, "Confirm the change")
        expect(main).to_contain_text("It is too late to add a note.")
        page.goto(f"{shop.url}/orders/{order}/")
        expect(main).not_to_contain_text(TITLE)
    assert stored(shop, order) == {"note": "Porch", "ring": True}


def test_the_admin_offers_it_until_its_check_refuses(shop, order, chromium):
    path = f"/admin/orders/order/{order}/"
    with browser.open_page(chromium, shop.url) as page:
        sign_in(page, shop, "owner", f"{path}change/")
        page.get_by_role("link", name=TITLE).click()
        page.get_by_label("Note").fill("Porch")
        press(page, "Preview")
        expect(page.locator(".bo-preview")).to_contain_text("Note for the courier: Porch")
        press(page, TITLE)
        page.wait_for_url("**/change/")

        page.get_by_role("link", name=TITLE).click()
        page.get_by_label("Note").fill("Shed")
        shop.owner.post(f"staff/orders/{order}/prepare/")
        press(page, TITLE)
        expect(page.get_by_text("It is too late to add a note.")).to_be_visible()
        page.goto(f"{shop.url}{path}change/")
        expect(page.get_by_role("link", name=TITLE)).to_have_count(0)
    assert stored(shop, order) == {"note": "Porch", "ring": False}
