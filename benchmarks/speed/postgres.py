"""A PostgreSQL server that lasts for one run."""

import os
import secrets
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from benchmarks.speed.processes import Unavailable, free_port


@contextmanager
def databases(*names: str) -> Iterator[list[str]]:
    """The address of an empty database for each name."""
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    pg_ctl = shutil.which("pg_ctl", path=os.pathsep.join([*debian, os.environ["PATH"]]))
    if not pg_ctl:
        raise Unavailable("PostgreSQL is not installed.")
    user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
    port, password = free_port(), secrets.token_hex()
    server = f"postgres://shop:{password}@127.0.0.1:{port}"
    with TemporaryDirectory(prefix="shopclerk-bench-") as folder:

        def control(*arguments: str) -> None:
            command = [pg_ctl, "-D", "db", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        if user:
            shutil.chown(folder, user)
        Path(folder, "password").write_text(password)
        control("init", "-o", "-U shop -A password --pwfile=password -E UTF8 --no-locale -N")
        control("start", "-l", "log", "-o", f"-F -h 127.0.0.1 -p {port} -k ''")
        try:
            with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
                for name in names:
                    connection.execute(f"CREATE DATABASE {name}")
            yield [f"{server}/{name}" for name in names]
        finally:
            control("stop", "-m", "immediate")
