"""One server and one browser for all the journeys, and a fresh demo shop for each."""

import pytest
from django.conf import settings
from django.core.cache import cache
from django.test import Client, override_settings

from chat.core import runtime
from shop.accounts.models import User
from shop.demo import store
from shop.operations import audit
from shop.project.asgi import site
from tests.chat.browser import confined, launched
from tests.chat.wire import Server
from tests.journeys.steps import PHONE
from tests.scripted_model import ScriptedModel

# A busy machine is not a visitor who has left.
PATIENT = {"RECONNECT_SECONDS": 30, "SEEN_SECONDS": 30}


@pytest.fixture(scope="package")
def server():
    server = Server(site)
    # Once for all, since the chat builds its tools anew after each change of its settings.
    clerk = {**settings.CLERK, "SITE_URL": server.url, "LIMITS": PATIENT}
    with override_settings(SHOP_URL=server.url, CLERK=clerk):
        yield server
    server.stop()


@pytest.fixture(scope="package")
def browser(chromium, django_db_setup):
    with launched(chromium) as browser:
        yield browser


@pytest.fixture
def demo(server, transactional_db):
    """Loads the demo shop, gives its passwords by email, and audits it at the end."""
    runtime.model.cache_clear()
    cache.clear()
    yield store.load()
    server.wait_until_idle()
    runtime.model.cache_clear()
    assert audit.faults() == []


@pytest.fixture
def model(demo, monkeypatch):
    with ScriptedModel() as scripted:
        for name, value in scripted.env.items():
            monkeypatch.setenv(name, value)
        yield scripted


@pytest.fixture
def visit(browser, server, demo):
    """Opens a page in a profile of its own, signed in by email or as a guest.

    The test fails on a console error, or on a request or a socket to any other address.
    """
    contexts, faults = [], []
    own = [f"{server.url}/", f"{server.url.replace('http', 'ws')}/"]

    def check(sent):
        if not sent.url.removeprefix("blob:").startswith(tuple(own)):
            faults.append(sent.url)

    def open_page(email=None, path="/", **options):
        own.extend(f"{origin}/" for origin in options.get("also", ()))
        context = confined(browser, server.url, faults, reduced_motion="reduce", **options)
        contexts.append(context)
        context.on("console", lambda said: said.type == "error" and faults.append(said.text))
        context.on("request", check)
        context.on("page", lambda page: page.on("websocket", check))
        if email:
            client = Client()
            client.force_login(User.objects.get(email=email))
            cookies = client.cookies.values()
            context.add_cookies([{"name": c.key, "value": c.value, "url": own[0]} for c in cookies])
        page = context.new_page()
        page.goto(path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def phone(visit):
    """As `visit`, on a small touch screen with 150 ms of latency."""

    def open_page(email=None, path="/", **options):
        page = visit(email, path, viewport=PHONE, is_mobile=True, has_touch=True, **options)
        network = page.context.new_cdp_session(page)
        network.send("Network.enable")
        network.send(
            "Network.emulateNetworkConditions",
            {"offline": False, "latency": 150, "downloadThroughput": -1, "uploadThroughput": -1},
        )
        return page

    return open_page
