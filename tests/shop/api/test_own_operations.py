"""docs/extending/operations.md, followed as written, on a running demo that speaks Spanish."""

import re

import httpx2
import pytest
from babel.messages import Catalog, mofile

from tests.chat.mcp.client import connected
from tests.chat.wire import Chat
from tests.conftest import ROOT
from tests.migrated import migrated
from tests.shop.project.test_commands import Shop

SETTINGS = """from shop.project.settings import *
INSTALLED_APPS.insert(0, "mystore")
ROOT_URLCONF = "mystore.urls"
"""
PAGE = (ROOT / "docs/extending/operations.md").read_text(encoding="utf-8")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.write(text)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("mystore"))
    for code, name in re.findall(r"^```\w+\n(\{?# (mystore/[\w/.]+).*?)^```", PAGE, re.M | re.S):
        write(shop.folder / name, code)
    write(shop.folder / "mystore/__init__.py", "")
    write(shop.folder / "my_settings.py", SETTINGS)
    spanish, compiled = Catalog("es"), shop.folder / "mystore/locale/es/LC_MESSAGES/django.mo"
    spanish.add("Book a workshop", "Reservar un taller")
    spanish.add("Book my seat", "Reservar mi plaza")
    compiled.parent.mkdir(parents=True)
    with compiled.open("wb") as file:
        mofile.write_mo(file, spanish)
    shop.env |= {
        "DJANGO_SETTINGS_MODULE": "my_settings",
        "LANGUAGE_CODE": "es",
    }
    code, printed = shop.run("makemigrations", "mystore")
    assert code == 0 and "WARNINGS" not in printed, printed
    migrated(shop.folder / "data")
    with shop.serving("demo") as read_until:
        read_until("Serving")
        shop.tokens = {
            "owner": shop.run("token", "owner@example.com")[1],
            "reader": shop.run("token", "owner@example.com", "--read-only")[1],
            "shopper": shop.run("token", "shopper@example.com")[1],
        }
        yield shop


def headers(shop, who):
    return {"Authorization": f"Bearer {shop.tokens[who]}"} if who else {}


def api(shop, who=None):
    base = f"{shop.url}/api/v1/"
    return httpx2.Client(base_url=base, headers=headers(shop, who), trust_env=False, timeout=60)


def workshop(shop, title="Pottery"):
    """With one seat."""
    fields = {"title": title, "day": "2031-05-04", "seats": 1}
    return api(shop, "owner").post("staff/workshops/", json=fields).json()["id"]


def fault(response):
    return response.status_code, response.json()["errors"][0]["code"]


def test_they_are_in_the_document_in_english(shop):
    document = api(shop).get(f"{shop.url}/api/schema/", headers={"Accept": "application/json"})
    paths = document.json()["paths"]
    listing = paths["/api/v1/workshops/"]["get"]
    assert listing["operationId"] == "workshops_list"
    assert {each["name"] for each in listing["parameters"]} == {"page", "limit"}
    booking = paths["/api/v1/workshops/{id}/book/"]["post"]
    assert (booking["summary"], booking["tags"]) == ("Book a workshop", ["workshops"])
    assert booking["x-agent"]["approve"] == "Book my seat"


def test_a_generic_view_pages_as_the_shops_lists_do(shop):
    workshop(shop), workshop(shop)
    first = api(shop).get("workshops/", params={"limit": 1}).json()
    assert first.keys() == {"results", "next"}
    second = api(shop).get(first["next"]).json()
    assert first["results"][0]["id"] < second["results"][0]["id"]
    assert fault(api(shop).get("workshops/", params={"limit": 101})) == (400, "max_value")


def test_only_those_who_may_can_write(shop):
    pk = workshop(shop)
    assert api(shop).post(f"workshops/{pk}/book/").status_code == 401
    assert api(shop, "shopper").delete(f"staff/workshops/{pk}/").status_code == 403
    reader = api(shop, "reader")
    assert fault(reader.delete(f"staff/workshops/{pk}/")) == (403, "read_only_token")
    assert fault(reader.post(f"workshops/{pk}/book/")) == (403, "read_only_token")
    assert reader.post(f"workshops/{pk}/book/preview/").status_code == 200
    assert reader.get(f"staff/workshops/{pk}/").status_code == 200


def test_a_booking_sent_twice_takes_one_seat(shop):
    path, shopper = f"workshops/{workshop(shop)}/book/", api(shop, "shopper")
    first, second = (shopper.post(path, headers={"Idempotency-Key": "k"}) for _ in range(2))
    assert (first.status_code, first.json()) == (201, second.json())
    assert fault(shopper.post(path)) == (409, "full")


def test_guided_mode_finds_the_read_and_shows_its_card(shop):
    workshop(shop, "Knots & <b>nets</b>")
    result = Chat(shop.url, headers(shop, "shopper")).say("do you run any classes?")
    card = result.one("tool_result")
    assert card["tool"] == "workshops_list"
    assert "Knots &amp; &lt;b&gt;nets" in card["html"] and "workshops_book" in card["html"]


def test_the_chat_books_once_approved_and_asks_again_if_the_terms_have_moved(shop):
    pk, chat = workshop(shop), Chat(shop.url, headers(shop, "shopper"))
    asked = chat.call("workshops_book", id=pk).one("approval")
    assert "One seat at Pottery, on 2031-05-04." in asked["html"]
    assert "Reservar mi plaza" in asked["html"]
    api(shop, "owner").patch(f"staff/workshops/{pk}/", json={"day": "2031-06-01"})
    again = chat.approve(asked).one("approval")
    booked = chat.approve(again).one("tool_result")
    assert (booked["title"], booked["data"]["workshop"]["id"]) == ("Reservar un taller", pk)


def test_a_generic_write_is_staffs_alone_and_waits_for_approval(shop):
    pk = workshop(shop)
    customers = Chat(shop.url, headers(shop, "owner"))
    assert customers.call("staff_workshops_destroy", id=pk).one("error")["code"] == "not_found"
    chat = Chat(shop.url, headers(shop, "owner"), staff=1)
    asked = chat.call("staff_workshops_destroy", id=pk).one("approval")
    assert api(shop, "owner").get(f"staff/workshops/{pk}/").status_code == 200
    chat.approve(asked)
    assert api(shop, "owner").get(f"staff/workshops/{pk}/").status_code == 404


def test_mcp_offers_them_by_the_token_and_books_nothing_unapproved(shop):
    def offered(assistant):
        return {name for name in assistant.tools() if "workshops" in name}

    pk = workshop(shop)
    with connected(shop.url, shop.tokens["reader"]) as assistant:
        assert offered(assistant) == {"workshops_list"}
    with connected(shop.url, shop.tokens["owner"]) as assistant:
        assert offered(assistant) == {"workshops_list", "workshops_book"}
        assert assistant.call("workshops_book", id=pk)["status"] == "waiting"
    assert api(shop, "shopper").post(f"workshops/{pk}/book/").status_code == 201
