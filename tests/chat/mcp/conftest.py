import contextlib

import pytest
from django.test import Client

from tests.chat.mcp.client import Browser, connected


@pytest.fixture
def assistant_of(server, theatre, transactional_db):
    with contextlib.ExitStack() as stack:
        yield lambda user, **how: stack.enter_context(connected(server.url, user.token, **how))
    server.wait_until_idle()


@pytest.fixture
def browser_of(server):
    def signed_in(user=None, **options):
        session = Client()
        if user:
            session.force_login(user)
        cookies = {name: cookie.value for name, cookie in session.cookies.items()}
        made = Browser(base_url=server.url, cookies=cookies, trust_env=False, timeout=30, **options)
        return stack.enter_context(made)

    with contextlib.ExitStack() as stack:
        yield signed_in


@pytest.fixture
def ann(person):
    return person("ann")


@pytest.fixture
def assistant(assistant_of, ann):
    return assistant_of(ann)


@pytest.fixture
def browser(browser_of, ann):
    return browser_of(ann)
