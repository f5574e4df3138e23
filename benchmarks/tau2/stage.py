"""A running shop that holds tau2's store, and that can be put back as it was for each task."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.core.cache import cache
from django.db import connection

from benchmarks.tau2 import loading
from benchmarks.tau2.observing import Observer
from benchmarks.tau2.store import Store, differences
from shop.accounts import tokens
from shop.accounts.models import User
from shop.core import database, due
from shop.project import audit
from shop.project.asgi import application
from tests.chat.wire import Chat, Server


class Stage:
    """Make it inside `isolation.throwaway_shop`, and close it before that ends."""

    def __init__(self, store: Store) -> None:
        database.prepare()
        self.start = store
        self.ids = loading.load(store)
        self._observe = Observer(store, self.ids)
        self._copy = sqlite3.connect(":memory:")
        connection.connection.backup(self._copy)
        self._server = Server(application)

    def close(self) -> None:
        self._server.stop()
        self._copy.close()
        connection.close()

    @contextmanager
    def visit(self, customer: str) -> Iterator[Chat]:
        """A customer's chat, over a real websocket, with a shop that is as it was at the start."""
        self._copy.backup(connection.connection)
        cache.clear()
        token = tokens.issue(User.objects.get(pk=self.ids.customers[customer]), "tau2")
        with closing(Chat(self._server.url, {"Authorization": f"Bearer {token}"})) as chat:
            yield chat
        self._server.wait_until_idle()
        due.sweep()

    def faults(self, expected: Store) -> list[str]:
        """Where the shop, all of it, is not as expected, or its own books do not add up."""
        return [*differences(expected, self._observe()), *audit.faults()]
