"""Runs the tests marked `postgres` again, against a PostgreSQL server started for them."""

import os
import subprocess
import sys

from tests.conftest import ROOT
from tests.operations.services import Postgres


def test_the_shop_works_the_same_on_postgresql():
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    with Postgres() as postgres:
        result = subprocess.run(
            [sys.executable, "-m", "pytest", "-q", "-m", "postgres", "-p", "no:cacheprovider"],
            cwd=ROOT,
            env=env | {"TEST_DATABASE_URL": postgres.url()},
            capture_output=True,
            text=True,
            check=False,
        )
    assert result.returncode == 0, result.stdout[-8000:] + result.stderr[-2000:]
