"""A shop whose data folder is on a small disk of its own, which then fills."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.conftest import ROOT
from tests.migrated import migrated
from tests.operations.processes import Process, Shopclerk, program
from tests.operations.test_servers import browser, sign_up


@pytest.fixture
def disk(tmp_path):
    """Mounted in a namespace of its own, which needs no root and ends with its process."""
    unshare, folder = (program("unshare"), "--map-root-user", "--mount"), tmp_path / "disk"
    if subprocess.run([*unshare, "true"], check=False).returncode:
        pytest.skip("This system allows no mount namespace.")
    folder.mkdir()
    script = 'mount -t tmpfs -o size=16m disk "$0" && echo mounted && sleep 600'
    with Process([*unshare, "sh", "-c", script, folder], tmp_path / "log", "mounted") as holder:
        pid = holder.popen.pid
        enter = ("nsenter", f"--target={pid}", "--user", "--mount", "--preserve-credentials")
        command = (*enter, sys.executable, ROOT / "manage.py")
        shop = Shopclerk(tmp_path, command, SHOP_DATA_DIR=str(folder))
        yield shop, folder, migrated(Path(f"/proc/{pid}/root{folder}")) / "filler"


def test_a_full_disk_is_said_plainly_and_needs_no_restart(disk):
    shop, folder, filler = disk
    with shop.server("serve") as server, browser(server) as http:
        assert http.get("/healthz").status_code == 200
        with suppress(OSError):
            filler.write_bytes(bytes(16 * 2**20))

        health = http.get("/healthz")
        assert (health.status_code, health.json()) == (503, {"status": "disk full"})
        for reply in (sign_up(http, "pat@example.com"), http.get("/chat/session/")):
            assert reply.status_code == 503 and reply.headers["Retry-After"]
            assert "try again" in reply.text
        assert "disk is full" in shop.refusal("backup", folder / "shop.zip")
        owner = "createsuperuser", "--noinput", "--email", "owner@example.com"
        assert "disk is full" in shop.refusal(*owner)

        filler.unlink()
        assert http.get("/healthz").status_code == 200
        assert sign_up(http, "pat@example.com").status_code == 302
    assert "add up" in shop.do("audit")
