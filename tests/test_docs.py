"""The manual's programs and walk-throughs, run as written."""

import json
import os
import re
import subprocess
import sys

import httpx2
import pytest
from playwright.sync_api import expect

from agentcore.testing import ScriptedModel
from tests.chat import browser
from tests.chat.mcp.client import connected
from tests.conftest import ROOT
from tests.migrated import migrated
from tests.other_sites.running import Project
from tests.shop.project.test_commands import Shop


def examples(page, language="python"):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"^```(?:{language})\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("demo"))
    migrated(shop.folder / "data")
    with shop.serving("demo") as read_until:
        shop.password = re.search(r"shopper@example.com\W+(\S+)", read_until("Serving"))[1]
        shop.token = shop.run("token", "shopper@example.com")[1]
        yield shop


def start(demo, page):
    [example] = examples(page)
    env = demo.env | {"SHOP_URL": demo.url, "TOKEN": demo.token, "no_proxy": "127.0.0.1"}
    return subprocess.Popen(
        [sys.executable, "-c", example], env=env, stdout=subprocess.PIPE, text=True
    )


def output_of(example):
    printed = example.communicate(timeout=60)[0]
    assert example.returncode == 0
    return printed


def orders(demo):
    headers = {"Authorization": f"Bearer {demo.token}"}
    reply = httpx2.get(f"{demo.url}/api/v1/orders/?limit=100", headers=headers, trust_env=False)
    return reply.json()["results"]


def test_the_rest_example_buys(demo):
    before = orders(demo)
    printed = output_of(start(demo, "reference/api.md"))
    new, *rest = orders(demo)
    assert rest == before and f"Order {new['id']} is confirmed: {new['total']}" in printed


def test_the_websocket_example_searches(demo):
    assert "tool_result products_list" in output_of(start(demo, "reference/websocket.md"))


def test_the_mcp_example_buys_once_its_user_approves_in_a_browser(demo, chromium):
    before, example = orders(demo), start(demo, "clerk/mcp.md")
    try:
        total, link = re.fullmatch(r"Approve (\S+) at (\S+)\n", example.stdout.readline()).groups()
        with browser.open_page(chromium, demo.url) as page:
            page.goto(link)
            page.locator("[name=login]").fill("shopper@example.com")
            page.locator("[name=password]").fill(demo.password)
            page.keyboard.press("Enter")
            page.wait_for_url(link)
            main = page.get_by_role("main")
            expect(main).to_contain_text(total)
            expect(main).to_contain_text("12 Alder Lane")
            expect(main.get_by_role("button")).to_have_count(2)
            assert orders(demo) == before
            main.get_by_role("button").first.click()
            expect(main.get_by_role("heading", level=1)).to_contain_text("Done", timeout=15_000)
        assert output_of(example).startswith("done ")
    finally:
        example.kill()
    with connected(demo.url, demo.token) as assistant:
        again = assistant.call("orders_create", payment="deposit")
    new, *rest = orders(demo)
    assert (rest, new["total"], again["result"]["id"]) == (before, total, new["id"])


def test_the_public_mcp_example_gives_a_link_that_fills_a_cart(demo):
    link = output_of(start(demo, "shop/assistants.md")).strip()
    with httpx2.Client(trust_env=False, follow_redirects=True) as shopper:
        shopper.get(link)
        [line] = shopper.get(f"{demo.url}/api/v1/cart/").json()["lines"]
    assert line["quantity"] == 2 and "Shirt" in line["name"]


def test_over_mcp_a_read_only_token_gets_only_reads_and_an_owner_no_staff_tools(demo):
    def tools(*arguments):
        with connected(demo.url, demo.run("token", *arguments)[1]) as assistant:
            return assistant.tools()

    owners, readers = tools("owner@example.com"), tools("friend@example.com", "--read-only")
    assert "orders_create" in owners and not any("staff" in name for name in owners)
    reads = {name for name, tool in owners.items() if tool.annotations.read_only_hint}
    assert set(readers) == reads - {"approval_status"}


def test_the_guides_correction_is_the_one_that_runs_on_oscar():
    correction = (ROOT / "tests/other_sites/oscar/corrections.py").read_text()
    assert correction in examples("clerk/tools.md")


SEED = """
import django
from django.core.management import call_command

django.setup()
call_command("makemigrations", "notes")
call_command("migrate")
django.contrib.auth.get_user_model().objects.create_superuser("alex", password="secret")
"""


def notes_site(folder):
    """A new Django project, with each file that the clerk's pages tell their reader to write."""
    for command in (["startproject", "mysite", "."], ["startapp", "notes"]):
        env = os.environ | {"DJANGO_SETTINGS_MODULE": ""}
        subprocess.run([sys.executable, "-m", "django", *command], cwd=folder, env=env, check=True)
    for page in ("clerk/README.md", "clerk/cards.md"):
        for example in examples(page, "python|django"):
            if heading := re.match(r"\{?# ([\w/.]+)(, at the end)?", example):
                path = folder / heading[1]
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text((path.read_text() if heading[2] else "") + example)
    (folder / "seed.py").write_text(SEED)
    (folder / "asgi.py").write_text("from mysite.asgi import application")
    return Project(folder, sys.executable, folder, DJANGO_SETTINGS_MODULE="mysite.settings")


def approve(page, title, notes_until_then):
    approval = page.get_by_role("region", name=title)
    expect(approval).to_contain_text("Needs your approval")
    assert page.request.get("/api/notes/").json() == notes_until_then
    approval.get_by_role("button", name="Approve").click()
    expect(approval).to_contain_text("Done")


def test_the_clerks_walk_through_adds_lists_and_deletes_a_note(tmp_path, chromium):
    site = notes_site(tmp_path)
    [session] = examples("clerk/README.md", "console")
    assert site.run("manage.py", "list_tools", "alex") == session.partition("\n")[2]

    with site.serving(), browser.open_page(chromium, site.url) as page:
        page.goto("/admin/login/?next=/")
        page.get_by_label("Username").fill("alex")
        page.get_by_label("Password").fill("secret")
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Ask Clerk").click()
        browser.say(page, "add a note")
        page.get_by_role("textbox", name="Text").fill("Buy milk")
        page.get_by_role("button", name="Continue").click()
        approve(page, "Add a note", notes_until_then=[])
        browser.say(page, "list my notes")
        page.get_by_role("listitem").get_by_role("button", name="Delete").click()
        approve(page, "Delete a note", notes_until_then=[{"id": 1, "text": "Buy milk"}])
        assert page.request.get("/api/notes/").json() == []


def test_the_shops_walk_through_imports_its_file(tmp_path):
    [products] = examples("shop/README.md", "csv")
    (tmp_path / "products.csv").write_text(products)
    status, printed = Shop(tmp_path).run("import_products", "products.csv")
    assert status == 0 and "Products: 2 new" in printed and "Variants: 3 new" in printed


def run_alone(program, folder, **env):
    env = os.environ | {"PYTHONPATH": str(ROOT), "AGENT_EMBEDDINGS": "off"} | env
    return subprocess.check_output([sys.executable, "-c", program], cwd=folder, env=env, text=True)


def test_the_scripted_models_example_passes(tmp_path):
    [program] = examples("clerk/testing.md")
    assert run_alone(program, tmp_path) == "answered\n"


def test_the_librarys_first_program_offers_a_documents_tools_and_prints_the_reply(tmp_path):
    document = {"openapi": "3.0.3", "paths": {"/pets": {"get": {"operationId": "listPets"}}}}
    (tmp_path / "petstore.yaml").write_text(json.dumps(document))
    with ScriptedModel(lambda request: f"Try {request.tools[0]}.") as model:
        printed = run_alone(examples("clerk/agentcore.md")[0], tmp_path, **model.env)
    assert printed == "Try listPets.\n"
