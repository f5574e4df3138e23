"""Runs the tests marked `postgres` again, against a PostgreSQL server started for them."""

import os
import subprocess
import sys

import pytest

from tests.conftest import ROOT
from tests.operations.services import Postgres

#: Where the two databases differ most: locks, queues, search and SQL of our own.
DIFFERING = [
    "tests/agentcore/drf",
    "tests/chat",
    "tests/shop/core",
    "tests/shop/deposits",
    "tests/shop/discovery",
    "tests/shop/imports",
    "tests/shop/jobs",
    "tests/shop/operations",
    "tests/shop/orders/test_checkout.py",
    "tests/shop/orders/test_reports.py",
    "tests/shop/orders/test_search.py",
    "tests/shop/sales/search",
    "tests/shop/test_races.py",
    "tests/shop/webhooks",
]


def test_locks_search_and_own_sql_work_the_same_on_postgresql():
    run_on_postgres(*DIFFERING)


@pytest.mark.slow
def test_the_rest_of_the_shop_does_too():
    run_on_postgres(*(f"--ignore={path}" for path in DIFFERING))


def run_on_postgres(*chosen):
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    command = [sys.executable, "-m", "pytest", "-q", "-m", "postgres", "-p", "no:cacheprovider"]
    with Postgres() as postgres:
        result = subprocess.run(
            [*command, *chosen],
            cwd=ROOT,
            env=env | {"TEST_DATABASE_URL": postgres.url()},
            capture_output=True,
            text=True,
            check=False,
        )
    assert result.returncode == 0, result.stdout[-8000:] + result.stderr[-2000:]
