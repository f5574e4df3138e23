"""Against servers of the test's own. What must be refused is another of those, or never dialled."""

import gzip
import ssl
import subprocess
import time

import httpx2
import pytest

from shop.core.errors import Invalid
from shop.core.outbound import sending
from shop.core.pictures import checks
from shop.sales.pictures import fetching
from shop.sales.pictures.fetching import Unavailable, fetch
from tests.shop.sales.pictures.conftest import OldShop, drip


@pytest.fixture
def private(dns):
    """A server on the shop's own network, which must hear nothing."""
    with OldShop() as server:
        server.files["/secret"] = b"secret"
        yield server
        assert server.requests == []


def code_of(link):
    with pytest.raises(Invalid) as caught:
        fetch(link)
    return caught.value.code


def test_redirects_are_followed_with_the_links_own_host_and_no_cookie(old_shop):
    old_shop.files = {"/a": "b%20c?v=1", "/b%20c?v=1": b"bytes"}
    assert fetch(f"http://old.example:{old_shop.port}/a") == b"bytes"
    _path, headers = old_shop.requests[-1]
    assert headers["Host"] == f"old.example:{old_shop.port}"
    assert "Cookie" not in headers


def test_a_private_address_is_refused_outright_by_name_and_after_a_redirect(old_shop, private):
    by_name = f"http://old.example:{private.port}/secret"
    old_shop.files = {"/a": "/b", "/b": by_name}
    for link in (f"{private.origin}/secret", by_name, f"{old_shop.origin}/a"):
        assert code_of(link) == "not_public"


@pytest.fixture
def dialled(monkeypatch):
    """Stands in for the network, and notes where requests would have gone."""
    hosts = []

    async def refuse(transport, request):
        hosts.append(request.url.host)
        raise httpx2.ConnectError("no network")

    monkeypatch.setattr(httpx2.AsyncHTTPTransport, "handle_async_request", refuse)
    return hosts


def test_one_private_answer_among_public_ones_refuses_the_host(dns, dialled):
    dns["mixed.example"] = ["23.227.38.65", "10.0.0.1"]
    assert code_of("https://mixed.example/a.png") == "not_public"
    assert dialled == []


def test_requests_go_to_the_addresses_that_were_judged_whatever_dns_says_next(dns, dialled):
    dns["turning.example"] = iter([["2600::1", "23.227.38.65"], ["10.0.0.1"]]).__next__
    with pytest.raises(Unavailable, match="cannot be reached"):
        fetch("https://turning.example/a.png")
    assert dialled == ["2600::1", "23.227.38.65"]


def test_no_proxy_is_taken_from_the_environment(old_shop, private, monkeypatch):
    for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, private.origin)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    old_shop.files["/a"] = b"bytes"
    assert fetch(f"{old_shop.origin}/a") == b"bytes"


@pytest.mark.parametrize(
    "link",
    [
        "file:///a.png",
        "ftp://old.example/a",
        "http://me:pw@old.example/",
        "http://[::x]/",
        "http:///a",
    ],
)
def test_only_plain_web_links_are_fetched(dns, dialled, link):
    assert (code_of(link), dialled) == ("not_a_link", [])


def test_a_redirect_must_be_a_web_link_and_must_end(old_shop):
    old_shop.files = {"/file": "file:///a.png", "/loop": "/loop"}
    assert code_of(f"{old_shop.origin}/file") == "not_a_link"
    assert code_of(f"{old_shop.origin}/loop") == "too_many_redirects"


def test_the_size_is_bounded_whether_declared_or_not_and_nothing_is_inflated(old_shop, monkeypatch):
    monkeypatch.setattr(checks, "MAX_BYTES", 1000)
    bomb = gzip.compress(bytes(100_000))
    old_shop.files = {
        "/declared": bytes(1001),
        "/endless": drip(b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n" + bytes(1000)),
        "/bomb": lambda request: request.answer(200, bomb, {"Content-Encoding": "gzip"}),
    }
    assert code_of(f"{old_shop.origin}/declared") == "picture_too_large"
    assert code_of(f"{old_shop.origin}/endless") == "picture_too_large"
    assert fetch(f"{old_shop.origin}/bomb") == bomb


@pytest.mark.parametrize("head", [b"HTTP/1.1 200 OK\r\nSlow: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_a_server_that_drips_is_cut_off(old_shop, monkeypatch, head):
    monkeypatch.setattr(fetching, "SECONDS", 0.3)
    old_shop.files["/a"] = drip(head)
    started = time.monotonic()
    with pytest.raises(Unavailable, match="took over"):
        fetch(f"{old_shop.origin}/a")
    assert time.monotonic() - started < 3


def test_only_what_may_pass_is_worth_another_try(old_shop):
    old_shop.files = {"/busy": 429, "/down": 503}
    assert code_of(f"{old_shop.origin}/gone") == "picture_refused"
    for link in (f"{old_shop.origin}/busy", f"{old_shop.origin}/down", "http://none.example/"):
        with pytest.raises(Unavailable):
            fetch(link)


def test_the_certificate_must_name_the_links_host(old_shop, dns, monkeypatch, tmp_path):
    key, certificate = tmp_path / "key", tmp_path / "certificate"
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=old.example -addext"
    names = "subjectAltName=DNS:old.example"
    files = ["-keyout", key, "-out", certificate]
    subprocess.run([*make.split(), names, *files], check=True, capture_output=True)
    serving = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    serving.load_cert_chain(certificate, key)
    accept = old_shop._server.get_request

    def accept_securely():
        connection, address = accept()
        return serving.wrap_socket(connection, server_side=True), address

    old_shop._server.get_request = accept_securely
    old_shop.files["/a"], dns["other.example"] = b"bytes", ["127.0.0.1"]

    with pytest.raises(Unavailable, match="certificate"):
        fetch(f"https://old.example:{old_shop.port}/a")
    trusting = ssl.create_default_context(cafile=certificate)
    monkeypatch.setattr(sending, "_certificates", lambda: trusting)
    assert fetch(f"https://old.example:{old_shop.port}/a") == b"bytes"
    with pytest.raises(Unavailable, match="certificate"):
        fetch(f"https://other.example:{old_shop.port}/a")
