"""However the shop is started, it is the whole shop, and it ends when it is told to."""

import re
import signal
import socket
import sqlite3
import sys
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import httpx2
import pytest

from tests.conftest import ROOT
from tests.operations.cluster import PatientChat
from tests.operations.processes import Process, Shopclerk, eventually
from tests.operations.services import Mailbox, PgBouncer, Redis

APPLICATION = "shop.project.asgi:application"
SERVERS = {
    "uvicorn": f"-m uvicorn {APPLICATION} --port PORT",
    "daphne": f"-m daphne -p PORT {APPLICATION}",
    "gunicorn": f"-m gunicorn {APPLICATION} -k asgi --preload -b 127.0.0.1:PORT",
    "runserver": "-m django runserver --settings=shop.project.settings",
}


@contextmanager
def under(name, shopclerk, **env):
    command = [sys.executable, *SERVERS[name].replace("PORT", shopclerk.env["PORT"]).split()]
    env = shopclerk.env | {"PYTHONPATH": str(ROOT), "HOME": str(shopclerk.folder)} | env
    server = Process(command, shopclerk.folder / "log", "", cwd=shopclerk.folder, env=env)
    server.url = f"http://127.0.0.1:{shopclerk.env['PORT']}"
    server.launch()
    try:
        yield server
    finally:
        server.kill()


def browser(server):
    return httpx2.Client(base_url=server.url, timeout=120, trust_env=False)


def is_listening(server):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", int(server.url.rpartition(":")[2]))) == 0


def sign_up(http, email):
    key = http.get("/accounts/signup/").cookies["csrftoken"]
    form = {"email": email, "password1": "a long passphrase", "csrfmiddlewaretoken": key}
    return http.post("/accounts/signup/", data=form)


@pytest.mark.parametrize("name", SERVERS)
def test_any_server_migrates_sends_mail_and_chats(shopclerk, name):
    with closing(sqlite3.connect(shopclerk.migrated().folder / "shop-data/shop.sqlite3")) as behind:
        behind.executescript(
            "DROP TABLE django_session; DELETE FROM django_migrations WHERE app = 'sessions'"
        )
    with (
        Mailbox() as mailbox,
        under(name, shopclerk, EMAIL_URL=mailbox.url) as server,
        browser(server) as http,
    ):
        eventually(lambda: is_listening(server))
        assert sign_up(http, "pat@example.com").status_code == 302
        eventually(lambda: mailbox.to("pat@example.com"), "the mail")
        headers = {"Origin": server.url, "Cookie": f"sessionid={http.cookies['sessionid']}"}
        with closing(PatientChat(server.url, headers)) as chat:
            assert chat.call("cart_retrieve").one("tool_result")["ok"]


def test_another_server_does_not_start_a_public_shop_that_is_unsafe(shopclerk):
    public = {"SHOP_URL": "https://shop.example.com", "SHOP_DEMO": "true"}
    with under("uvicorn", shopclerk, **public) as server:
        assert server.popen.wait(120) != 0
    assert "SHOP_DEMO must be off" in server.output and "Traceback" not in server.output


def test_workers_end_when_their_parent_is_killed(shopclerk):
    with (
        Redis(shopclerk.folder) as redis,
        shopclerk.migrated().server("serve", "--workers", "2", REDIS_URL=redis.url) as server,
        browser(server) as http,
        ExitStack() as exits,
    ):
        exits.callback(server.tell, signal.SIGKILL)
        assert http.get("/healthz").status_code == 200
        server.stop(signal.SIGKILL)
        eventually(lambda: not is_listening(server), "a free port")


def test_serve_raises_the_usual_limit_of_open_files(tmp_path):
    limited = ("prlimit", "--nofile=1024:4096", sys.executable, ROOT / "manage.py")
    with Shopclerk(tmp_path, limited).migrated().server("serve") as server:
        limits = Path(f"/proc/{server.popen.pid}/limits").read_text()
    assert re.search(r"Max open files +4096 +4096", limits)


@pytest.mark.slow
def test_three_first_starts_behind_pgbouncer_all_serve(shopclerk, postgres):
    postgres.new_database("bounced")
    with PgBouncer(postgres) as bouncer, ExitStack() as exits:
        shopclerk.env["DATABASE_URL"] = bouncer.url("bounced")
        servers = [shopclerk.server("serve") for _ in range(3)]
        for server in servers:
            server.launch()
        for number, server in enumerate(servers):
            exits.enter_context(server)
            with browser(server) as http:
                assert sign_up(http, f"pat{number}@example.com").status_code == 302
        assert "add up" in shopclerk.do("audit")


def test_the_currency_is_free_until_the_first_price(shopclerk):
    shopclerk.migrated().do("createsuperuser", "--noinput", "--email", "owner@example.com")
    (shopclerk.folder / "mugs.csv").write_text("Name,Price\nMug,€9.50\n", encoding="utf-8")
    shopclerk.do("import_products", "mugs.csv", SHOP_CURRENCY="EUR")
    assert "keeps its money in EUR" in shopclerk.refusal("audit")
