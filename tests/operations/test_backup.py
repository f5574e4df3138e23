"""Backup and restore, by the commands, on both databases."""

import json
import shutil
import stat
import uuid
from zipfile import ZipFile

import pytest

from tests.conftest import ROOT
from tests.operations.processes import Shopclerk, program
from tests.operations.services import PASSWORD

FILL = """
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from shop.core import database
from tests.shop import factories
database.prepare()
factories.shipping()
factories.no_tax()
factories.order(factories.customer(), {factories.variant(name="Café mug"): 2})
default_storage.save("products/2027/café.png", ContentFile(b"picture"))
"""
CONNECT = """
from django.conf import settings
from shop.accounts.models import User
from tests.shop.assistants.program import Program
settings.ALLOWED_HOSTS.append("testserver")
assistant = Program(User.objects.get())
assistant.refresh(assistant.connect())
"""
# Search, a new row and a signature each lean on something that a dump could leave behind.
LOOK = """
import json
from django.core import signing
from django.core.files.storage import default_storage
from shop.accounts.models import User
from shop.assistants import connections
from shop.orders.models import Order
from shop.sales import browsing
from shop.sales.models import Variant
from tests.shop import factories
factories.order(User.objects.get(), {Variant.objects.get(): 1})
print(json.dumps({
    "orders": list(Order.objects.order_by("pk").values_list("pk", "total")),
    "found": [row.name for row in browsing.browse(browsing.Filters(q="cafe mugs")).rows],
    "picture": default_storage.open("products/2027/café.png").read().decode(),
    "assistants": [each.hosts for each in connections.of(User.objects.get())],
    "signature": signing.Signer().signature("text"),
}))
"""


@pytest.fixture
def new_shop(request, tmp_path):
    def make(vendor):
        name, env = f"shop_{uuid.uuid4().hex}", {"PYTHONPATH": str(ROOT)}
        if vendor == "postgresql":
            env["DATABASE_URL"] = request.getfixturevalue("postgres").new_database(name)
            env["PATH"] = program("pg_dump").removesuffix("/pg_dump")
        return Shopclerk(tmp_path / name, **env)

    return make


@pytest.mark.parametrize(
    "vendors", ["sqlite to sqlite", "postgresql to postgresql", "sqlite to postgresql"]
)
def test_a_restored_shop_goes_on_exactly_as_the_first_would(new_shop, tmp_path, vendors):
    first, second = map(new_shop, vendors.split(" to "))
    file = tmp_path / "shop.zip"
    first.migrated().do("shell", "-c", FILL + CONNECT)
    first.do("backup", file)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "never overwrites" in first.refusal("restore", file)
    expected = json.loads(first.do("shell", "-v0", "-c", LOOK))
    shutil.rmtree(first.folder)

    assert "add up" in second.do("restore", file)
    assert json.loads(second.do("shell", "-v0", "-c", LOOK)) == expected
    assert (len(expected["orders"]), expected["found"]) == (2, ["Café mug"])
    assert expected["assistants"] == [["assistant.example"]]


def test_a_backup_replaces_no_file_and_is_never_of_a_shop_that_is_not_there(shopclerk):
    assert "no shop here" in shopclerk.refusal("backup", "shop.zip")
    (shopclerk.folder / "shop.zip").write_text("Last night's")
    assert "exists already" in shopclerk.refusal("backup", "shop.zip")


@pytest.mark.parametrize(
    ("members", "words"),
    [
        (None, "not a backup"),
        ({"database.sqlite3": "Not a database, but long enough. " * 9}, "damaged"),
        ({"database.pgdump": ""}, "backup of PostgreSQL"),
        ({"database.sqlite3": "", "media/../../escaped": "text"}, "not a backup"),
    ],
)
def test_a_file_that_cannot_be_restored_is_refused_with_its_cause(shopclerk, members, words):
    (file := shopclerk.folder / "shop.zip").write_text("Only text")
    if members:
        with ZipFile(file, "w") as archive:
            for name, content in members.items():
                archive.writestr(name, content)
    assert words in shopclerk.refusal("restore", file)
    assert not (shopclerk.folder / "escaped").exists()


@pytest.mark.slow
def test_a_shop_is_restored_by_a_role_that_cannot_add_extensions(new_shop, postgres, tmp_path):
    (first := new_shop("postgresql")).do("shell", "-c", FILL)
    first.do("backup", file := tmp_path / "shop.zip")
    for extension in ("forbidden", "in a schema of its own"):
        restore_as_a_lowly_role(file, postgres, tmp_path, extension)


def restore_as_a_lowly_role(file, postgres, tmp_path, extension):
    name = f"lowly_{uuid.uuid4().hex}"
    url = postgres.new_database(name).replace("//shop:", f"//{name}:")
    with postgres.connect(name) as admin:
        admin.execute(f"CREATE ROLE {name} LOGIN PASSWORD '{PASSWORD}'")
        admin.execute(f"GRANT ALL ON SCHEMA public TO {name}")
        if extension != "forbidden":
            admin.execute(f"CREATE SCHEMA extra; GRANT USAGE ON SCHEMA extra TO {name}")
            admin.execute("CREATE EXTENSION pg_trgm SCHEMA extra")

        path = program("pg_dump").removesuffix("/pg_dump")
        assert "add up" in Shopclerk(tmp_path / name, DATABASE_URL=url, PATH=path).do(
            "restore", file
        )
        indexes = admin.execute(
            "SELECT 1 FROM pg_indexes WHERE indexname = 'orders_order_trigrams'"
        )
        assert bool(indexes.fetchall()) == (extension != "forbidden")
