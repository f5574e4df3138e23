"""A shop that the first release stored opens whole, on both databases and from its backup."""

import gzip
import json
import re
import subprocess
import uuid
from pathlib import Path
from zipfile import ZipFile

import httpx2
import pytest

from tests.chat.wire import Chat
from tests.operations.processes import eventually, program
from tests.operations.services import Mailbox
from tests.scripted_model import ScriptedModel, say
from tests.upgrade import stored
from tests.upgrade.differences import MEANT, between, renamed

KEYS = json.loads((stored.FILES / "keys.json").read_text())
AS_RELEASED = json.loads(
    renamed(gzip.decompress((stored.FILES / "read.json.gz").read_bytes()).decode())
)
WORK = """
import json
from django.apps import apps
from django.utils import timezone
from django.utils.module_loading import import_string
rows = list(apps.get_model("jobs.Job").objects.all())
assert all(callable(import_string(row.task)) for row in rows)
left = [row for row in rows if row.attempts or row.due < timezone.now()]
print(json.dumps([f"{row.task} {row.last_error}" for row in left]))
"""
#: Past sales and reviews count at once, and managers see the new report.
TALLIES = """
from collections import Counter
from django.contrib.auth.models import Group
from shop.orders.models import OrderLine
from shop.reviews.models import Review
from shop.sales.models import Summary
sold = Counter()
for line in OrderLine.objects.exclude(order__status__in=["unpaid", "expired"]):
    sold[line.product_id] += line.standing
reviews = Counter(Review.objects.filter(is_hidden=False).values_list("product", flat=True))
rows = list(Summary.objects.values_list("pk", "sold", "reviews"))
assert +sold and reviews and rows == [(pk, sold[pk], reviews[pk]) for pk, *_ in rows], (rows, sold)
assert Group.objects.filter(name="Manager", permissions__codename="view_missedsearch")
"""


@pytest.fixture
def new_shop(request, tmp_path):
    def make(vendor):
        if vendor == "sqlite":
            return stored.shopclerk(tmp_path)
        url = request.getfixturevalue("postgres").new_database(f"shop_{uuid.uuid4().hex}")
        return stored.shopclerk(
            tmp_path, DATABASE_URL=url, PATH=str(Path(program("pg_dump")).parent)
        )

    return make


@pytest.fixture(params=["sqlite", "postgresql"])
def shop(request, new_shop):
    """As its owner left it: today's code has not touched its folder or its database."""
    shop = new_shop(request.param)
    data = shop.folder / "shop-data"
    with ZipFile(stored.FILES / f"{request.param}.zip") as archive:
        archive.extractall(data)
    if request.param == "sqlite":
        (data / "database.sqlite3").rename(data / "shop.sqlite3")
    else:
        into = f"--dbname={shop.env['DATABASE_URL']}"
        subprocess.run([program("pg_restore"), into, data / "database.pgdump"], check=True)
    return shop


def assert_reads_the_same(shop):
    found = dict(between(AS_RELEASED, stored.read(shop)))
    meant = {pattern: [p for p in found if re.fullmatch(pattern, p)] for pattern in MEANT}
    explained = {path for paths in meant.values() for path in paths}
    assert {path: change for path, change in found.items() if path not in explained} == {}
    assert [pattern for pattern, paths in meant.items() if not paths] == []


def api(server, name, path):
    headers = {"Authorization": f"Bearer {KEYS['tokens'][name]}"}
    reply = httpx2.get(f"{server.url}/api/v1/{path}", headers=headers, trust_env=False, timeout=60)
    return reply.raise_for_status().json()


def order(server, name):
    return api(server, "owner", f"staff/orders/{KEYS['orders'][name]}/")


def chat(server, name, conversation):
    headers = {"Authorization": f"Bearer {KEYS['tokens'][name]}"}
    return Chat(server.url, headers, conversation=KEYS[conversation])


def catch_up(shop, **env):
    eventually(lambda: json.loads(shop.do("shell", "-v0", "-c", WORK, **env)) == [], "the jobs")


def test_the_stored_shop_has_an_order_in_every_state():
    states = {each["status"] for each in AS_RELEASED["staff"]["staff/orders/"]["results"]}
    assert states == {
        *("unpaid", "confirmed", "preparing", "partly_shipped"),
        *("shipped", "delivered", "cancelled", "expired"),
    }


def test_a_migrated_shop_reads_the_same(shop):
    shop.do("migrate")
    shop.do("shell", "-c", TALLIES)
    assert "add up" in shop.do("audit")
    assert_reads_the_same(shop)


@pytest.mark.parametrize(
    "vendors",
    [
        "sqlite to sqlite",
        "postgresql to postgresql",
        pytest.param("sqlite to postgresql", marks=pytest.mark.slow),
    ],
)
def test_a_shop_restored_from_its_backup_reads_the_same(new_shop, vendors):
    made_on, restored_to = vendors.split(" to ")
    shop = new_shop(restored_to)
    assert "add up" in shop.do("restore", stored.FILES / f"{made_on}.zip")
    assert_reads_the_same(shop)


@pytest.mark.parametrize(
    "shop", ["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)], indirect=True
)
def test_a_shop_that_is_only_started_goes_on_where_it_stopped(shop):
    with (
        Mailbox() as mailbox,
        ScriptedModel(always=say("Your order is placed.")) as model,
        shop.server("serve", EMAIL_URL=mailbox.url, **model.env) as server,
    ):
        catch_up(shop)
        assert mailbox.to("pat@example.com", "/accounts/password/reset/key/")
        assert mailbox.to("zoe@example.com", "Account 1234")
        assert mailbox.to("shop@example.com")
        eventually(lambda: mailbox.to("pat@example.com", "$7.03 is still to pay"))
        [payment] = order(server, "refund cut short")["payments"]
        assert [refund["status"] for refund in payment["refunds"]] == ["succeeded"]
        [tea] = api(server, "pat", "products/?q=tea")["results"]
        eventually(lambda: "/sized/" in json.dumps(api(server, "pat", f"products/{tea['id']}/")))

        assert_the_approval_buys_once(server, model)
        assert chat(server, "zoe", "with staff").ready["handler"] == "waiting"
        assert_the_password_signs_in(server)

    later = {"TEST_NOW": stored.moment(minutes=9 * 24 * 60)}
    with shop.server("serve", **later) as server:
        catch_up(shop, **later)
        assert order(server, "unpaid by card")["status"] == "expired"
        assert order(server, "unpaid by transfer")["status"] == "expired"
        assert order(server, "difference unpaid")["due"] == "0.00"
    assert "add up" in shop.do("audit", **later)


def assert_the_approval_buys_once(server, model):
    before = api(server, "pat", "orders/?limit=100")["results"]
    pat = chat(server, "pat", "conversation")
    assert "<strong>linen</strong>" in json.dumps(pat.ready["transcript"])
    waiting = pat.until("approval")[-1]
    assert waiting["id"] == KEYS["approval"]
    # Its shipping is now taxed as the tea that it carries, so the buyer is shown the new total.
    frames = pat.approve(waiting)
    assert frames.one("settled")["state"] == "stale"
    assert pat.approve(frames.one("approval")).one("settled")["state"] == "done"
    new, *rest = api(server, "pat", "orders/?limit=100")["results"]
    assert (len(rest), new["status"]) == (len(before), "confirmed")
    pat.say("Thank you")
    assert "I need a shirt" in json.dumps(model.requests[-1].messages)


def assert_the_password_signs_in(server):
    with httpx2.Client(base_url=server.url, trust_env=False, timeout=60) as browser:
        key = browser.get("/accounts/login/").cookies["csrftoken"]
        form = {"login": "owner@example.com", "password": KEYS["password"]}
        browser.post("/accounts/login/", data=form | {"csrfmiddlewaretoken": key})
        assert browser.get(f"/admin/orders/order/{KEYS['orders']['withdrawn']}/change/").is_success
