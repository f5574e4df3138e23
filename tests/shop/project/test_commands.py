"""The commands, run as a user runs them: in a process of their own, on a data folder."""

import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx2
import pytest

from tests.conftest import ROOT
from tests.migrated import migrated


class Shop:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.folder, self.url = folder, f"http://127.0.0.1:{port}"
        mine = ("DJANGO_", "SHOP_")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(mine)}
        self.env |= {"SHOP_DATA_DIR": "data", "PORT": str(port), "AGENT_EMBEDDINGS": "off"}

    def start(self, *arguments, **env):
        return subprocess.Popen(
            [sys.executable, ROOT / "manage.py", *arguments],
            cwd=self.folder,
            env=self.env | env,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )

    def run(self, *arguments, **env):
        process = self.start(*arguments, **env)
        output = process.communicate(timeout=120)[0].strip()
        return process.returncode, output

    @contextmanager
    def serving(self, command):
        """Yields a function that reads what the server prints, up to a line with some words."""
        with self.start(command) as process:

            def read_until(words):
                printed = ""
                while words not in printed:
                    line = process.stdout.readline()
                    assert line, printed
                    printed += line
                return printed

            try:
                yield read_until
            finally:
                process.send_signal(signal.SIGINT)
                assert "Traceback" not in process.communicate(timeout=30)[0]


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


def test_the_demo_sells_prints_its_mail_and_keeps_everything_over_a_restart(shop):
    migrated(shop.folder / "data")
    browser = httpx2.Client(base_url=shop.url, follow_redirects=True, timeout=60)
    with shop.serving("demo") as read_until:
        link = re.search(r"http\S+/sign-in/\S+", read_until("Serving"))[0]
        browser.get(link)
        assert browser.get("/api/v1/account/").json()["email"] == "shopper@example.com"
        assert "/accounts/login/" in httpx2.get(link).headers["location"], "The link works once."
        assert browser.get("/api/v1/deposit/").json()["balance"] == "1000.00"
        assert browser.get("/static/admin/css/base.css").status_code == 200
        assert "DEBUG" not in browser.get("/no-such-page/").text

        token = shop.run("token", "Friend@example.com")[1]
        api = httpx2.Client(base_url=shop.url, headers={"Authorization": f"Bearer {token}"})
        found = api.get("/api/v1/products/", params={"q": "blue shirt"}).json()["results"][0]
        variant = api.get(f"/api/v1/products/{found['id']}/").json()["variants"][0]
        api.post("/api/v1/cart/items/", json={"variant": variant["id"], "quantity": 1})
        order = api.post("/api/v1/orders/", json={"payment": "deposit"}).json()
        assert f"Order {order['id']} is confirmed" in read_until("To: friend@example.com")
        assert shop.run("audit")[0] == 0

    with shop.serving("demo") as read_until:
        printed = read_until("Serving")
        assert "/sign-in/" in printed and link not in printed
        assert browser.get("/api/v1/account/").status_code == 200, "The secret key was kept."
        assert api.get(f"/api/v1/orders/{order['id']}/").json()["total"] == order["total"]

    assert "demo" in shop.run("serve")[1]
    assert "keeps its money in USD" in shop.run("audit", SHOP_CURRENCY="JPY")[1]


def test_a_real_shop_has_no_play_money_and_cannot_be_started_as_the_demo(shop):
    with shop.serving("serve") as read_until:
        read_until("Serving")
        assert httpx2.get(f"{shop.url}/api/v1/payment-options/", timeout=60).json()["results"] == []
        assert "Set PORT" in shop.run("serve")[1]
    assert shop.run("createsuperuser", "--noinput", "--email", "owner@example.com")[0] == 0
    code, output = shop.run("demo")
    assert code == 1 and "real shop" in output
