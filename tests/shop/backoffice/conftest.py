import pytest
from django.test import Client

from shop.accounts import tokens
from shop.project.asgi import site
from tests.chat.wire import Chat, Server
from tests.shop import factories as make


@pytest.fixture
def signed_in(db):
    def client(user):
        made = Client()
        made.force_login(user)
        return made

    return client


@pytest.fixture
def owner(db):
    return make.owner()


@pytest.fixture
def office(signed_in, owner):
    return signed_in(owner)


@pytest.fixture(scope="package")
def server():
    server = Server(site)
    yield server
    server.stop()


@pytest.fixture
def chat_of(server, transactional_db):
    """Opens a customer's chat, over a real socket."""
    chats = []

    def connect(user):
        chats.append(Chat(server.url, {"Authorization": f"Bearer {tokens.issue(user, 'Tests')}"}))
        return chats[-1]

    yield connect
    for chat in chats:
        chat.close()
    server.wait_until_idle()
