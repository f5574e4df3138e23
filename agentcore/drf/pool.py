"""A bounded pool of threads for Django's synchronous code."""

import asyncio
import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ParamSpec, TypeVar

from django.db import close_old_connections
from django.db.backends.signals import connection_created
from django.dispatch import receiver

P = ParamSpec("P")
T = TypeVar("T")

_thread = threading.local()


@receiver(connection_created)
def _suit_sqlite_to_the_pool(connection: Any, **kwargs: Any) -> None:
    if connection.vendor == "sqlite" and getattr(_thread, "in_pool", False):
        # Opening the file and reading its schema costs more than most jobs, and there is no
        # server to run out of connections or to drop an idle one.
        connection.close_at = None
        # By Django's default, a transaction that reads and then writes fails at once if another
        # thread is writing. Taking the lock at BEGIN makes it queue.
        connection.transaction_mode = connection.transaction_mode or "IMMEDIATE"


class Pool:
    """Runs jobs side by side, where `database_sync_to_async` would queue them on one thread.

    A job treats its thread's database connection as a request does: it is closed, or given back
    to Django's pool, once it is broken or past `CONN_MAX_AGE`. Only SQLite's stay open. There are
    never more connections than threads.
    """

    def __init__(self, threads: int = 8, name: str = "agentcore") -> None:
        self._executor = ThreadPoolExecutor(threads, thread_name_prefix=name)

    async def run(self, job: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        def as_a_request() -> T:
            _thread.in_pool = True
            close_old_connections()
            try:
                return job(*args, **kwargs)
            finally:
                close_old_connections()

        # In a copy of the context, the language that one job activates cannot reach the next.
        context = contextvars.copy_context()
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._executor, context.run, as_a_request)
