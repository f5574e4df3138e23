import gc
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from unittest import mock

import hypothesis
import pytest
from django.apps import apps
from django.db import connection

from tests import migrated

ROOT = Path(__file__).resolve().parent.parent

# With so many modules loaded, a fifth of the time went to looking through them for garbage.
gc.set_threshold(5_000, 10, 200)

hypothesis.settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=50
)
hypothesis.settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs all that the tests need, so there a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Skipped in CI: {report.longrepr[-1]}"
    return report


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Long tests start first, or the other workers would wait for one at the end."""
    long = ["test_on_postgres.py", "operations", "upgrade", "other_sites", "journeys"]
    order = {name: place - len(long) for place, name in enumerate(long)}
    items.sort(key=lambda item: order.get(item.path.relative_to(ROOT / "tests").parts[0], 0))


@pytest.fixture(scope="session")
def django_db_keepdb(django_db_keepdb, django_db_modify_db_settings):
    """On SQLite, the shop's test database starts as a copy of the run's migrated one."""
    if connection.vendor != "sqlite" or not apps.is_installed("shop.core"):
        return django_db_keepdb
    migrated.copy_to(connection.settings_dict["TEST"]["NAME"])
    return True


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    """After a test that commits, SQLite is copied back. `flush` would make each permission anew."""
    if connection.vendor != "sqlite":
        yield
        return

    def copy_back(*_, **__):
        connection.ensure_connection()
        used = connection.connection.execute("SELECT name, seq FROM sqlite_sequence").fetchall()
        new.backup(connection.connection)
        with connection.cursor() as cursor:  # As with `flush`, no id is given out twice.
            cursor.execute("DELETE FROM sqlite_sequence")
            cursor.executemany("INSERT INTO sqlite_sequence VALUES (%s, %s)", used)

    with closing(sqlite3.connect(":memory:")) as new:
        with django_db_blocker.unblock():
            connection.ensure_connection()
            connection.connection.backup(new)
        with mock.patch("django.core.management.commands.flush.Command.handle", copy_back):
            yield


@pytest.fixture(scope="session")
def shared():
    """The folder of public test data, which lies beside the checkout."""
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("The public test data is not in ../shared/data.")
    return folder


@pytest.fixture(scope="session")
def chromium():
    """The path of the browser."""
    names = ("chromium-headless-shell", "chromium", "chromium-browser")  # The first is lighter.
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        pytest.skip("Chromium is not installed.")
    return path
