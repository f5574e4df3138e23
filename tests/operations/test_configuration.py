"""A shop starts with no settings on loopback, and anywhere else only with safe ones."""

import re
import secrets
import sqlite3
from contextlib import closing

import httpx2
import pytest

from shop.operations.checks import deployment
from tests.conftest import ROOT
from tests.operations.processes import free_port
from tests.operations.services import PASSWORD, Redis

#: Nothing listens here.
CLOSED = f"127.0.0.1:{free_port()}"
PRODUCTION = {
    "SHOP_URL": "https://shop.example.com",
    "FORWARDED_ALLOW_IPS": "127.0.0.1",
    "EMAIL_URL": f"smtp://{CLOSED}",
    "EMAIL_FROM": "shop@example.com",
}


def test_a_shop_that_others_can_reach_names_each_unsafe_setting_and_does_not_start(shopclerk):
    said = shopclerk.refusal("serve", SHOP_URL="http://shop.example.com", DEBUG="1", SECRET_KEY="x")
    names = ["DEBUG", "SHOP_URL", "FORWARDED_ALLOW_IPS", "SECRET_KEY", "EMAIL_URL", "EMAIL_FROM"]
    assert [re.search("[A-Z_]{5,}", line)[0] for line in said.splitlines()] == names
    assert not (shopclerk.folder / "shop-data/shop.sqlite3").exists()


def test_listening_beyond_this_machine_makes_a_shop_public(settings):
    settings.SHOP_URL, settings.SHOP_DEMO = "http://localhost:8000", False
    assert deployment.faults("127.0.0.1") == []
    assert "SHOP_URL" in deployment.faults("0.0.0.0")[0]


@pytest.mark.parametrize(
    ("arguments", "env", "name"),
    [
        (["serve", "--workers", "2"], {}, "REDIS_URL"),
        (["worker"], {}, "REDIS_URL"),
        (["serve"], {"PORT": "eighty"}, "PORT"),
        (["serve"], {"STORAGE_BACKEND": "no.such.Storage"}, "STORAGE_BACKEND"),
        (["serve"], {"CLERK_LIMITS": '{"STESP": 3}'}, "CLERK_LIMITS"),
        (["serve"], {"OPENAI_BASE_URL": f"http://{CLOSED}/v1", "AGENT_API": "x"}, "AGENT_API"),
        (["serve"], PRODUCTION | {"DATABASE_URL": f"postgres://{CLOSED}/shop"}, "SECRET_KEY"),
        (["migrate"], {"DATABASE_URL": f"postgres://{CLOSED}/shop"}, "DATABASE_URL"),
    ],
)
def test_what_cannot_work_stops_the_start_with_a_sentence(shopclerk, arguments, env, name):
    assert name in shopclerk.refusal(*arguments, **env)


def test_a_wrong_password_for_the_database_or_redis_is_named_and_not_shown(shopclerk, postgres):
    with Redis(shopclerk.folder) as redis:
        for name, url in ("DATABASE_URL", postgres.url()), ("REDIS_URL", redis.url):
            wrong = {name: url.replace(PASSWORD, "hunter2")}
            said = shopclerk.refusal("serve", **wrong)
            assert name in said and "hunter2" not in said


def test_the_deployment_check_is_clean_for_production_and_not_for_a_trial(shopclerk):
    check = ("check", "--deploy", "--fail-level", "WARNING")
    assert "no issues" in shopclerk.do(*check, **PRODUCTION)
    assert "EMAIL_URL" in shopclerk.refusal(*check)


def test_a_real_shop_is_stocked_from_the_command_line_and_served_over_https_only(shopclerk):
    (shopclerk.folder / ".env").write_text("".join(f"{k}={v}\n" for k, v in PRODUCTION.items()))
    (shopclerk.folder / "mugs.csv").write_text("Handle,Title,Variant Price\nmug,Blue mug,9.50\n")
    shopclerk.do("createsuperuser", "--noinput", "--email", "owner@example.com")
    shopclerk.do("import_products", "mugs.csv")

    # Redis is away, and the demo's switch is on. Neither must matter.
    env = {"SHOP_DEMO": "true", "REDIS_URL": f"redis://{CLOSED}"}
    with shopclerk.server("serve", SECRET_KEY=secrets.token_urlsafe(50), **env) as server:
        proxy = {"Host": "shop.example.com", "X-Forwarded-Proto": "https"}
        with httpx2.Client(base_url=server.url, timeout=60, trust_env=False) as http:
            assert http.get("/healthz", headers={"Host": "10.1.2.3"}).json() == {"status": "ok"}
            plain = http.get("/", headers={"Host": "shop.example.com"})
            assert plain.headers["Location"] == "https://shop.example.com/"
            http.headers.update(proxy)
            assert "Blue mug" in http.get("/products/").text
            assert http.get("/api/v1/payment-options/").json()["results"] == []
            assert http.get("/demo/sign-in/1/token/").status_code == 404
            page = http.get("/accounts/login/")
            assert "Secure" in page.headers["Set-Cookie"]
            assert "max-age" in page.headers["Strict-Transport-Security"]
        assert server.stop() == 0
    with closing(sqlite3.connect(shopclerk.folder / "shop-data/shop.sqlite3")) as database:
        users = database.execute("SELECT email FROM accounts_user").fetchall()
    assert users == [("owner@example.com",)]


@pytest.mark.parametrize("proxies", ["", "10.0.0.0/8"])
def test_forwarded_headers_are_believed_only_from_a_named_proxy(shopclerk, proxies):
    env = {"FORWARDED_ALLOW_IPS": proxies, "LOG_FORMAT": "json", "LOG_LEVEL": "info"}
    with shopclerk.migrated().server("serve", **env) as server:
        forged = {"X-Forwarded-For": "203.0.113.7"}
        httpx2.get(f"{server.url}/robots.txt", headers=forged, timeout=60, trust_env=False)
        assert [each["client"] for each in server.records if "client" in each] == ["127.0.0.1"]


def test_the_docs_list_every_variable_that_the_settings_or_the_example_name():
    settings = (ROOT / "shop/project/settings.py").read_text()
    names = set(re.findall(r'env\.\w+\(\s*"([A-Z_]+)"', settings))
    names |= set(re.findall(r"^(?:# )?([A-Z_]+)=", (ROOT / ".env.example").read_text(), re.M))
    for source in (ROOT / "agentcore").rglob("*.py"):
        names |= set(re.findall(r'"((?:AGENT|ANTHROPIC|OPENAI|OTEL)_[A-Z_]+)"', source.read_text()))
    manual = (ROOT / "docs/reference/configuration.md").read_text()
    documented = set(re.findall(r"`([A-Z_]+)`", manual))
    assert {"PORT", "AGENT_MODEL"} <= names
    assert names - documented == set()
