"""docs/extending, followed as written: the wheel, a fresh folder, and the pages' own files."""

import hmac
import json
import re
import sqlite3
from contextlib import closing

import httpx2
import pytest
from playwright.sync_api import expect

from tests.agentcore.evaluation.pantry import by_prompt
from tests.chat import browser
from tests.conftest import ROOT
from tests.journeys.steps import approve, open_chat, press
from tests.migrated import migrated
from tests.operations.processes import Shopclerk, eventually
from tests.operations.services import Redis
from tests.scripted_model import ScriptedModel, call

GUIDES = ROOT / "docs/extending"
PAGES = ["README.md", "templates-and-styles.md", "signals.md", "gateways.md", "admin.md"]
EXAMPLE = re.compile(r"^```\w+\n((?:#|\{#|/\*) (\S+\.\w+)\b.*?)^```", re.MULTILINE | re.DOTALL)
STOCK = "from shop.project.settings import *\n"
#: What the guides only mention.
FOLDERS = {
    "my_settings.py": """
TEMPLATES[0]["DIRS"].append("theme")
STATICFILES_DIRS = ["assets", ("logos", "brand")]
CLERK["NAME"] = "Robin"
""",
    "theme/storefront/footer.html": (
        '{% extends "storefront/footer.html" %}{% block small_print %}From DIRS{% endblock %}'
    ),
    "mystore/templates/storefront/footer.html": (
        '{% extends "storefront/footer.html" %}{% block about %}From the app{% endblock %}'
    ),
    "assets/storefront/document.css": "/* from STATICFILES_DIRS */",
    "mystore/static/storefront/document.css": "/* from the app */",
    "mystore/static/backoffice/print.css": "/* from the app */",
    "brand/logo.txt": "with a prefix",
}
HOURS = "What are your opening hours?"
OWN_OPERATION = """
from django.conf import settings
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.response import Response
from shop.project.urls import *

@extend_schema(operation_id="hours_retrieve", summary="Opening hours", responses=dict)
@api_view()
def hours(request):
    return Response({"opens": settings.OPENS})

urlpatterns.insert(0, path("api/v1/hours/", hours))
"""


def add(folder, name, text):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write(text)


def command(installed, folder):
    return Shopclerk(folder, [installed / "bin/shopclerk"], PYTHONPATH=str(installed))


@pytest.fixture(scope="module")
def project(installed, tmp_path_factory):
    shopclerk = command(installed, tmp_path_factory.mktemp("my-store"))
    shopclerk.do("startapp", "mystore")
    add(shopclerk.folder, ".env", "DJANGO_SETTINGS_MODULE=my_settings\n")
    for page in PAGES:
        for text, name in EXAMPLE.findall((GUIDES / page).read_text()):
            add(shopclerk.folder, name, text)
    for name, text in FOLDERS.items():
        add(shopclerk.folder, name, text)
    made = shopclerk.run("makemigrations", "mystore")
    assert (made.returncode, made.stderr) == (0, ""), made.stderr
    return shopclerk.migrated()


@pytest.fixture(scope="module")
def demo(project):
    with project.server("demo") as server:
        yield server
        assert "Traceback" not in server.output and "makemigrations" not in server.output


@pytest.fixture(scope="module")
def visit(demo, chromium):
    """Gives a new page as the shopper or the owner. Their links work only once."""
    faults, cookies = [], {}
    with browser.launched(chromium) as chrome:

        def page_of(who):
            page = browser.confined(chrome, demo.url, faults).new_page()
            if who not in cookies:
                page.goto(re.search(rf"{who}@example.com \(one use\): (\S+)", demo.output)[1])
                cookies[who] = page.context.cookies()
            page.context.add_cookies(cookies[who])
            return page

        yield page_of
    assert faults == []


@pytest.fixture(scope="module")
def api(project, demo):
    headers = {"Authorization": f"Bearer {project.do('token', 'friend@example.com').strip()}"}
    with httpx2.Client(base_url=demo.url, headers=headers, timeout=60, trust_env=False) as client:
        yield client


def stored(project, query, *values):
    with closing(sqlite3.connect(project.folder / "shop-data/shop.sqlite3", timeout=30)) as db, db:
        return db.execute(query, values).fetchall()


def review_and_confirm(page):
    press(page, "Review")
    page.locator("button[name=agreed]").click()


def test_an_app_and_dirs_each_change_one_block_and_leave_the_rest(visit):
    page = visit("shopper")
    page.goto("/")
    expect(page.get_by_role("heading", level=1)).to_have_text("Made to be mended")
    expect(page.locator(".banner")).to_have_css("background-color", "rgb(91, 42, 18)")
    expect(page.get_by_role("heading", name="New in")).to_be_visible()
    for words in ("From DIRS", "From the app", "Track an order"):
        expect(page.locator(".footer")).to_contain_text(words)
    page.goto("/accounts/email/")
    expect(page.locator(".banner")).to_be_visible()
    expect(page.locator(".account__menu")).to_be_visible()


def test_an_app_changes_a_card(visit):
    page = visit("shopper")
    page.goto("/")
    chat = open_chat(page)
    browser.say(page, "zzyzxq")
    expect(chat).to_contain_text("We don't make that yet", timeout=30_000)


def test_the_server_gives_the_static_file_that_django_finds_first(api, installed):
    assert api.get("/static/backoffice/print.css").text == "/* from the app */"
    assert api.get("/static/logos/logo.txt").text == "with a prefix"
    stock = (installed / "shop/storefront/static/storefront/document.css").stat()
    cached = {"If-None-Match": f'W/"{int(stock.st_mtime):x}-{stock.st_size:x}"'}
    reply = api.get("/static/storefront/document.css", headers=cached)
    assert reply.text == "/* from STATICFILES_DIRS */"


def test_a_second_gateway_is_declined_paid_and_refunded_in_a_browser(project, demo, visit):
    page = visit("shopper")
    page.goto("/products/blue-oxford-shirt/")
    expect(page.get_by_text("We repair your Blue Oxford Shirt for free.")).to_be_visible()
    press(page, "Add to cart")
    press(page, "Check out")
    keep_card = page.get_by_label("Keep this card")
    page.get_by_role("radio", name="Play-money card", exact=True).check()
    expect(keep_card).to_be_visible()
    page.get_by_role("group", name="Pay with").get_by_role("radio", name="Acme Pay").check()
    expect(page.get_by_text("Pay with: Acme Pay")).to_be_visible()
    expect(keep_card).to_be_hidden()
    page.get_by_role("button", name="Place order").click()
    press(page, "Decline")
    expect(page.get_by_text("Acme Pay declined it").first).to_be_visible()
    number = re.search(r"/orders/(\d+)/", page.url)[1]

    page.get_by_role("link", name="Choose how to pay").click()
    page.get_by_role("radio", name="Acme Pay").check()
    review_and_confirm(page)
    page.get_by_role("button", name="Pay $").click()
    expect(page.get_by_role("main").get_by_text("The order is confirmed.")).to_be_visible()

    to_pack = project.folder / f"shop-data/to-pack/{number}.json"
    assert json.loads(eventually(lambda: to_pack.exists() and to_pack.read_text()))["items"]
    eventually(lambda: f"Order {number} is ours to pack" in demo.output, "the changed subject")
    greeting = r"Dear [\w ]+, we have your \$[\d.]+"
    body = r"Thank you for your order.\n\nWe have received your payment of"
    assert re.search(rf"{greeting}\n\n{body}", demo.output)

    page.get_by_role("link", name="Cancel the order").click()
    review_and_confirm(page)
    expect(
        page.get_by_role("main").get_by_text(re.compile("sent your refund.*Acme Pay"))
    ).to_be_visible()
    total = stored(project, "SELECT total FROM orders_order WHERE id = ?", number)
    assert stored(project, "SELECT amount FROM mystore_acmerefund") == total


def test_the_chats_cards_offer_the_second_gateway(visit):
    page = visit("shopper")
    page.goto("/")
    chat = open_chat(page)
    press(chat, "My balance")
    chat.get_by_text("Top up", exact=True).click()
    chat.get_by_label("Amount").fill("5")
    chat.get_by_label("Pay with").select_option(label="Acme Pay")
    press(chat, "Review the payment")
    approve(chat)
    expect(chat.locator("a[href*='/acme/']").last).to_be_visible()


def test_a_top_up_through_the_second_gateway_is_settled_by_its_webhook(project, api):
    ways = {
        way["payment"]: way["name"] for way in api.get("/api/v1/payment-options/").json()["results"]
    }
    assert (ways["card"], ways["acme"]) == ("Play-money card", "Acme Pay")
    started = api.post("/api/v1/deposit/top-ups/", json={"amount": "25.00", "payment": "acme"})
    assert started.is_success, started.text
    bill = started.json()["pay_url"].split("/")[-2]
    stored(project, "UPDATE mystore_acmebill SET state='paid' WHERE id=?", bill.replace("-", ""))
    event = json.dumps({"bill": bill}).encode()

    def post(key):
        signed = {"Acme-Signature": hmac.new(key, event, "sha256").hexdigest()}
        reply = api.post("/api/v1/webhooks/acme/", content=event, headers=signed)
        return reply.status_code, len(api.get("/api/v1/deposit/").json()["pending_top_ups"])

    assert post(b"another key") == (400, 1)
    assert post(b"play-money") == (204, 0)


def test_an_app_adds_a_page_and_a_button_to_the_admin(demo, visit):
    page = visit("owner")
    page.goto("/admin/orders/order/")
    expect(page.get_by_role("link", name="Postcode")).to_be_visible()
    expect(page.get_by_role("link", name="Repairs")).to_have_count(1)
    page.goto("/admin/mystore/repair/add/")
    page.locator("[name=order]").fill("1")
    page.locator("[name=fault]").fill("A loose button")
    page.locator("[name=_continue]").click()
    press(page, "Mark as done")
    expect(page.get_by_text("The customer is told.")).to_be_visible()
    eventually(lambda: "We have mended this: A loose button" in demo.output)
    page.goto("/admin/auth/group/add/")
    expect(page.get_by_label("Can change repairs")).to_be_attached()


def test_a_real_shop_serves_the_project_without_its_play_money(project, tmp_path):
    with project.server("serve", SHOP_DATA_DIR=str(migrated(tmp_path))) as server:
        home = httpx2.get(server.url, timeout=60, trust_env=False).text
        ways = httpx2.get(f"{server.url}/api/v1/payment-options/", trust_env=False).text
    assert "Made to be mended" in home and "Robin" in home and "acme" not in ways


def test_a_worker_runs_the_projects_receivers(project, tmp_path):
    buy = "from tests.shop.factories import *; no_tax(); order(customer(), {variant(): 1})"
    sweep = "from shop.project.celery import sweep; sweep.delay()"
    with Redis(tmp_path) as redis:
        env = {"SHOP_DATA_DIR": str(migrated(tmp_path)), "REDIS_URL": redis.url}
        with project.process("worker", ready="Working", **env):
            with_tests = f"import sys; sys.path.append({str(ROOT)!r})"
            project.do("shell", "-c", f"{with_tests}; {buy}; {sweep}", **env)
            eventually(lambda: list(tmp_path.glob("to-pack/*.json")))


@pytest.mark.slow
def test_evaluate_takes_the_projects_clerk_and_operations_and_not_its_data(installed, tmp_path):
    files = {
        "mine.py": f"""{STOCK}import os
ROOT_URLCONF, OPENS = "my_urls", os.environ["OPENS"]
CLERK["INSTRUCTIONS"] = "Speak like a sailor."
DATABASES["default"]["NAME"] = "live.sqlite3"
MEDIA_ROOT = STORAGES["default"]["OPTIONS"]["location"] = "live-media"
""",
        "my_urls.py": OWN_OPERATION,
        ".env": "DJANGO_SETTINGS_MODULE=mine\nOPENS=at dawn\n",
        "cases.csv": f"prompt,tool\n{HOURS},hours_retrieve\n",
    }
    for name, text in files.items():
        add(tmp_path, name, text)
    with ScriptedModel(always=by_prompt({HOURS: [call("hours_retrieve")]})) as model:
        command(installed, tmp_path).do("evaluate", "cases.csv", **model.env)
    assert "Speak like a sailor." in str(model.requests[0])
    assert "at dawn" in (tmp_path / "evaluation-report.json").read_text()
    assert [*tmp_path.glob("live*"), *tmp_path.glob("shop-data")] == []


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("my_setings", STOCK, "DJANGO_SETTINGS_MODULE names my_setings, which is not in"),
        ("mine.py", STOCK, "with no .py"),
        ("mine", "DEBUG = True", "must start with: from shop.project.settings import *"),
        ("mine", f"{STOCK}INSTALLED_APPS.insert(0, 'mistore')", "INSTALLED_APPS names mistore"),
        ("mine", f"{STOCK}ROOT_URLCONF = 'mine'\nurlpatterns = []", 'include("shop.project.urls")'),
    ],
)
def test_a_slip_in_the_settings_is_named(installed, tmp_path, name, text, said):
    add(tmp_path, "mine.py", text)
    assert said in command(installed, tmp_path).refusal("serve", "--settings", name)


def test_a_model_without_its_migration_is_named_at_the_start(installed, tmp_path):
    add(tmp_path, "mine.py", f"{STOCK}INSTALLED_APPS.insert(0, 'notes')")
    add(tmp_path, "notes/models.py", "from django.db.models import Model\nclass Note(Model): ...")
    with command(installed, tmp_path).migrated().server("serve", "--settings=mine") as server:
        assert "Run `shopclerk makemigrations notes`" in server.output
    assert not (tmp_path / "notes/migrations").exists()


def test_the_guide_lists_blocks_that_exist():
    rows = re.findall(
        r"^\| `(\S+\.(?:html|txt))` \| (.+) \|$",
        (GUIDES / "templates-and-styles.md").read_text().partition("## The blocks")[2],
        re.MULTILINE,
    )
    assert len(rows) > 20
    for name, blocks in rows:
        found = re.findall(r"{% block (\w+)", (ROOT / "templates" / name).read_text())
        assert set(re.findall(r"\w+", blocks)) <= set(found), name
