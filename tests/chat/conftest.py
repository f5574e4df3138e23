import pytest
from django.contrib.staticfiles.handlers import ASGIStaticFilesHandler
from django.core.handlers.asgi import ASGIHandler
from django.test import Client

from chat.asgi import with_clerk
from tests.chat.site.fixtures import person, theatre
from tests.chat.wire import Chat, Server
from tests.scripted_model import ScriptedModel

__all__ = ["person", "theatre"]


@pytest.fixture(scope="package")
def server():
    server = Server(with_clerk(ASGIStaticFilesHandler(ASGIHandler())))
    yield server
    server.stop()


@pytest.fixture
def connect(server, theatre, transactional_db):
    """Opens a chat by a user's token, by a test client's cookies, or as a new guest."""
    chats = []

    def open_chat(who=None, *, headers=None, address=None, **query):
        if headers is None and hasattr(who, "token"):
            headers = {"Authorization": f"Bearer {who.token}"}
        elif headers is None:
            cookies = who.cookies.values() if isinstance(who, Client) else ()
            jar = "; ".join(f"{cookie.key}={cookie.value}" for cookie in cookies)
            headers = {"Origin": server.url, "Cookie": jar}
        if address:
            # uvicorn believes this header from loopback, as it would from a proxy.
            headers["X-Forwarded-For"] = address
        chats.append(Chat(server.url, headers, **query))
        return chats[-1]

    yield open_chat
    for chat in chats:
        chat.close()
    server.wait_until_idle()


@pytest.fixture
def model(theatre, monkeypatch):
    with ScriptedModel() as scripted:
        for name, value in scripted.env.items():
            monkeypatch.setenv(name, value)
        yield scripted


@pytest.fixture
def limits(theatre, settings):
    def set_limits(**given):
        settings.CLERK = {**settings.CLERK, "LIMITS": given}

    return set_limits
