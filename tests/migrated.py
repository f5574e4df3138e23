"""A new shop's migrations take seconds, so a run does them once and copies the database."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from tests.conftest import ROOT, RUN_FOLDER

DATABASE = "shop.sqlite3"


def migrated(folder):
    """Makes `folder` the data folder of a shop that has its tables, and nothing else."""
    with FileLock(RUN_FOLDER / "lock"):
        if not (first := RUN_FOLDER / "migrated").exists():
            env = {"PATH": os.environ["PATH"], "SHOP_DATA_DIR": "migrating"}
            command = [sys.executable, ROOT / "manage.py", "migrate", "-v0"]
            subprocess.run(command, cwd=RUN_FOLDER, env=env, check=True)
            (RUN_FOLDER / "migrating").rename(first)
    Path(folder).mkdir(parents=True, exist_ok=True)
    for file in first.glob(f"{DATABASE}*"):
        shutil.copy(file, folder)
    return folder
