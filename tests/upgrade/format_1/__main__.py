"""How the files beside this one were made, by the commit that released format 1.

    python -m tests.upgrade.format_1

They stand for what users have stored: make them again only to add to them.
"""

import gzip
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.chat.wire import Chat
from tests.conftest import ROOT
from tests.operations.processes import Process, program
from tests.operations.services import Postgres
from tests.scripted_model import ScriptedModel, call, say
from tests.upgrade import stored

COMMIT = "68b3810"
HERE = Path(__file__).parent


def check_out(folder):
    archive = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, check=True, capture_output=True)
    folder.mkdir()
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    shutil.copytree(HERE.parent, folder / "tests" / "upgrade")
    return folder


def talk(shop, tokens):
    """Not through `serve`, which would do the due work."""
    steps = call("products_list", q="shirt"), say("We have a **linen** shirt.")
    port = shop.env["PORT"]
    command = [sys.executable, "-m", "uvicorn", "shop.project.asgi:application", "--port", port]
    with ScriptedModel(*steps, call("orders_create", payment="deposit")) as model:
        env = shop.env | model.env
        with Process(
            command, shop.folder / "log", "Uvicorn running", cwd=shop.folder, env=env
        ) as running:
            pat, zoe = (
                Chat(f"http://127.0.0.1:{port}", {"Authorization": f"Bearer {tokens[name]}"})
                for name in ("pat", "zoe")
            )
            pat.say("I need a shirt")
            approval = pat.say("Just buy my cart").one("approval")
            zoe.approve(zoe.call("handoff_create", summary="Where is my parcel?").one("approval"))
            pat.close(), zoe.close()
            running.stop()
    return {"conversation": pat.id, "approval": approval["id"], "with staff": zoe.id}


def make(folder):
    release = check_out(folder / "release")
    shop = stored.shopclerk(folder / "shop", release, minutes=0)
    keys_file = folder / "keys.json"
    shop.do("shell", "-c", f"from {__package__}.trading import trade; trade({str(keys_file)!r})")
    keys = json.loads(keys_file.read_text())
    shop.env["TEST_NOW"] = stored.moment(minutes=2)
    keys |= talk(shop, keys["tokens"])
    (HERE / "keys.json").write_text(json.dumps(keys, indent=1) + "\n")

    for old in HERE.glob("*.zip"):
        old.unlink()
    shop.do("backup", HERE / "sqlite.zip")
    with Postgres() as postgres:
        path = str(Path(program("pg_dump")).parent)
        moved = stored.shopclerk(folder / "moved", release, DATABASE_URL=postgres.url(), PATH=path)
        moved.do("restore", HERE / "sqlite.zip")
        moved.do("backup", HERE / "postgresql.zip")
    shop.env["TEST_NOW"] = stored.moment()
    (HERE / "read.json.gz").write_bytes(gzip.compress(json.dumps(stored.read(shop)).encode()))


with tempfile.TemporaryDirectory() as scratch:
    make(Path(scratch))
