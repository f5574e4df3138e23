"""Runs the tests marked `postgres` again, against a PostgreSQL server started for them."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.conftest import ROOT


@pytest.fixture
def postgres_url():
    places = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    initdb = shutil.which("initdb", path=os.pathsep.join([*map(str, places), os.environ["PATH"]]))
    if not initdb:
        pytest.skip("PostgreSQL is not installed.")
    pg_ctl = Path(initdb).with_name("pg_ctl")
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(*command):
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run(initdb, "-D", "db", "-U", "shop", "-A", "trust", "-E", "UTF8", "--no-locale", "-N")
        options = f"-p {port} -h 127.0.0.1 -k {folder} -F"
        run(pg_ctl, "-D", "db", "-l", "log", "-o", options, "start")
        try:
            yield f"postgres://shop@127.0.0.1:{port}/postgres"
        finally:
            run(pg_ctl, "-D", "db", "-m", "immediate", "stop")


def test_the_shop_works_the_same_on_postgresql(postgres_url):
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-m", "postgres", "-p", "no:cacheprovider"],
        cwd=ROOT,
        env=env | {"TEST_DATABASE_URL": postgres_url},
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stdout[-8000:] + result.stderr[-2000:]
