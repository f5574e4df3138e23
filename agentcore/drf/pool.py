"""A bounded pool of threads for Django's synchronous code."""

import asyncio
import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import tzinfo
from functools import partial
from typing import Any, ParamSpec, TypeVar

from django.db import close_old_connections
from django.db.backends.signals import connection_created
from django.dispatch import receiver
from django.utils import timezone, translation

P = ParamSpec("P")
T = TypeVar("T")

_thread = threading.local()


class Pool:
    """Runs jobs side by side, where `database_sync_to_async` would queue them on one thread.

    A job treats its thread's database connection as a request does: it is closed, or given back
    to Django's pool, once it is broken or past `CONN_MAX_AGE`.
    """

    def __init__(self, threads: int = 8, name: str = "agentcore") -> None:
        self._executor = ThreadPoolExecutor(threads, name)

    async def run(self, job: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        # In a copy of the context, the language that one job activates cannot reach the next.
        context, work = contextvars.copy_context(), partial(job, *args, **kwargs)
        # Django keeps these two for each thread, so the context does not carry them.
        own = translation.get_language(), timezone.get_current_timezone()
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._executor, context.run, _as_a_request, work, *own)


def _as_a_request(work: Callable[[], T], language: str | None, zone: tzinfo) -> T:
    _thread.in_pool = True
    if language:
        translation.activate(language)
    timezone.activate(zone)
    close_old_connections()
    try:
        return work()
    except StopIteration as error:
        # A future refuses to carry it, and its caller would wait for ever.
        raise RuntimeError(repr(error)) from error
    finally:
        close_old_connections()


@receiver(connection_created)
def _queue_sqlite_writers(connection: Any, **kwargs: Any) -> None:
    # By Django's default, a transaction that reads and then writes fails at once if another
    # thread is writing. Taking the lock at BEGIN makes it queue, whatever the site's settings.
    if connection.vendor == "sqlite" and getattr(_thread, "in_pool", False):
        connection.transaction_mode = connection.transaction_mode or "IMMEDIATE"
