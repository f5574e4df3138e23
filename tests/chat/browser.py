"""Chromium for the tests. It can reach one server on loopback, and nothing else."""

import contextlib
import os
from unittest import mock

from django.db import connections
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 30_000
expect.set_options(timeout=PATIENCE_MS)


@contextlib.contextmanager
def launched(chromium):
    # Playwright keeps an event loop in this thread, which Django would take for async code.
    with mock.patch.dict(os.environ, DJANGO_ALLOW_ASYNC_UNSAFE="1"), sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=chromium,
            args=["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        try:
            yield browser
        finally:
            connections.close_all()  # those opened under Playwright's loop are not the test's own
            browser.close()


def confined(browser, origin, faults, also=(), **options):
    """A browser profile that notes script errors and breaches of the content policy.

    `also` are the origins of the test's other servers, to which it may go too.
    """
    own = tuple(f"{each}/" for each in (origin, *also))
    context = browser.new_context(base_url=origin, **options)
    context.set_default_timeout(PATIENCE_MS)
    context.route(lambda url: not url.startswith(own), lambda route: route.abort())
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
    return context


@contextlib.contextmanager
def open_page(chromium, origin, **options):
    """A page that fails the test on a script error or a breach of the content policy."""
    faults = []
    with launched(chromium) as browser:
        yield confined(browser, origin, faults, **options).new_page()
    assert faults == []


def say(page, text):
    page.get_by_role("textbox", name="Message").fill(text)
    page.keyboard.press("Enter")
