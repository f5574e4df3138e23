import socket
import time
from io import BytesIO

import pytest
from django.conf import settings
from PIL import ExifTags, Image

from shop.core.outbound import sending
from tests.loopback import Loopback
from tests.shop import factories

PLACE = "12 Home Street"
XMP = f'<x:xmpmeta xmlns:x="adobe:ns:meta/">{PLACE}</x:xmpmeta>'.encode()


def image(size=(64, 48), kind="PNG", mode="RGB", colour="teal", **options):
    data = BytesIO()
    Image.new(mode, size, colour).save(data, kind, **options)
    return data.getvalue()


def photograph(kind="JPEG", **options):
    """As a phone that is held upright takes it: on its side. Red belongs on top, and blue below."""
    taken = Image.new("RGB", (120, 60), "blue")
    taken.paste("red", (0, 0, 60, 60))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSMapDatum: PLACE}
    taken.save(data := BytesIO(), kind, exif=exif.tobytes(), xmp=XMP, **options)
    return data.getvalue()


@pytest.fixture
def own_storage(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "media"


def stored():
    paths = (path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file())
    return sorted(str(path.relative_to(settings.MEDIA_ROOT)) for path in paths)


def served(client, name):
    return b"".join(client.get(f"/media/{name}").streaming_content)


@pytest.fixture
def office(db, client):
    client.force_login(factories.owner())
    return client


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

    monkeypatch.setattr(sending, "resolve", resolve)
    return hosts


@pytest.fixture
def old_shop(monkeypatch, dns):
    """The one server that fetching is allowed to reach."""
    with OldShop() as server:
        monkeypatch.setattr(sending, "ALLOWED_IN_TESTS", {("127.0.0.1", server.port)})
        yield server


def drip(head):
    """A reply that starts with `head` and never ends."""

    def serve(request):
        request.wfile.write(head)
        for _ in range(200):
            request.wfile.write(b"x")
            time.sleep(0.02)

    return serve
