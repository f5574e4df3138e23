import socket
import time
from io import BytesIO

import pytest
from PIL import Image

from shop.sales.pictures import fetching
from tests.loopback import Loopback


def image(size=(64, 48), kind="PNG", mode="RGB", colour="teal", **options):
    data = BytesIO()
    Image.new(mode, size, colour).save(data, kind, **options)
    return data.getvalue()


class OldShop(Loopback):
    """Serves `files` by path. Each is bytes, a status, a place to go to, or a function."""

    def __init__(self):
        self.files, self.requests = {}, []
        super().__init__()
        self.port = self._server.server_port

    def handle(self, request, body):
        self.requests.append((request.path, dict(request.headers)))
        found = self.files.get(request.path, 404)
        if callable(found):
            found(request)
        elif isinstance(found, str):
            request.answer(302, b"", {"Location": found, "Set-Cookie": "seen=1"})
        elif isinstance(found, int):
            request.answer(found, b"", {})
        else:
            request.answer(200, found, {"Content-Type": "image/png"})


@pytest.fixture
def dns(monkeypatch):
    """Hosts and their addresses, or a function that gives them. No real resolver is asked."""
    hosts = {"127.0.0.1": ["127.0.0.1"], "old.example": ["127.0.0.1"]}

    def resolve(host, port):
        if host not in hosts:
            raise socket.gaierror
        return hosts[host]() if callable(hosts[host]) else hosts[host]

    monkeypatch.setattr(fetching, "resolve", resolve)
    return hosts


@pytest.fixture
def old_shop(monkeypatch, dns):
    """The one server that fetching is allowed to reach."""
    with OldShop() as server:
        monkeypatch.setattr(fetching, "ALLOWED_IN_TESTS", {("127.0.0.1", server.port)})
        yield server


def drip(head):
    """A reply that starts with `head` and never ends."""

    def serve(request):
        request.wfile.write(head)
        for _ in range(200):
            request.wfile.write(b"x")
            time.sleep(0.02)

    return serve
