"""A new shop's migrations take seconds, so a run does them once and copies the database."""

import atexit
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from filelock import FileLock

DATABASE = "shop.sqlite3"

# The workers of one run inherit it.
if "TEST_RUN_FOLDER" not in os.environ:
    os.environ["TEST_RUN_FOLDER"] = tempfile.mkdtemp(prefix="shopclerk-run-")
    atexit.register(shutil.rmtree, os.environ["TEST_RUN_FOLDER"], ignore_errors=True)
_SHARED = Path(os.environ["TEST_RUN_FOLDER"])


def migrated(folder):
    """Makes `folder` the data folder of a shop that has its tables, and nothing else."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    copy_to(Path(folder) / DATABASE)
    return folder


def copy_to(file):
    with FileLock(_SHARED / "lock"):
        if not (first := _SHARED / "migrated").exists():
            env = {"PATH": os.environ["PATH"], "SHOP_DATA_DIR": "migrating"}
            command = [sys.executable, Path(__file__).parents[1] / "manage.py", "migrate", "-v0"]
            subprocess.run(command, cwd=_SHARED, env=env, check=True)
            (_SHARED / "migrating").rename(first)
        with (
            closing(sqlite3.connect(first / DATABASE)) as old,
            closing(sqlite3.connect(file)) as new,
        ):
            old.backup(new)
