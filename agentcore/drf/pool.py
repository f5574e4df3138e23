"""A bounded pool of threads for Django's synchronous code."""

import asyncio
import contextlib
import contextvars
import itertools
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from queue import PriorityQueue
from typing import Any, ParamSpec, TypeVar

from django.db import close_old_connections
from django.db.backends.signals import connection_created
from django.dispatch import receiver

P = ParamSpec("P")
T = TypeVar("T")

_thread = threading.local()
_tickets = itertools.count()
_place: contextvars.ContextVar[int] = contextvars.ContextVar("place")


@receiver(connection_created)
def _suit_sqlite_to_the_pool(connection: Any, **kwargs: Any) -> None:
    if connection.vendor == "sqlite" and getattr(_thread, "in_pool", False):
        # Opening the file and reading its schema costs more than most jobs, and there is no
        # server to run out of connections or to drop an idle one.
        connection.close_at = None
        # By Django's default, a transaction that reads and then writes fails at once if another
        # thread is writing. Taking the lock at BEGIN makes it queue.
        connection.transaction_mode = connection.transaction_mode or "IMMEDIATE"


@contextlib.contextmanager
def keeping_its_place() -> Iterator[None]:
    """The jobs of this block, in any pool, go before those of whatever began after it.

    Otherwise each job of a long errand joins the back of the queue, and a crowd of errands moves in
    step: all finish late, and all wait for the network at once, with the processor idle.
    """
    token = _place.set(next(_tickets))
    try:
        yield
    finally:
        _place.reset(token)


class Pool:
    """Runs jobs side by side, where `database_sync_to_async` would queue them on one thread.

    A job treats its thread's database connection as a request does: it is closed, or given back
    to Django's pool, once it is broken or past `CONN_MAX_AGE`. Only SQLite's stay open. There are
    never more connections than threads.
    """

    def __init__(self, threads: int = 8, name: str = "agentcore") -> None:
        self._executor = ThreadPoolExecutor(threads, thread_name_prefix=name)
        self._waiting = PriorityQueue[tuple[int, int, Future[Any], Callable[[], Any]]]()

    async def run(self, job: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        def as_a_request() -> T:
            _thread.in_pool = True
            close_old_connections()
            try:
                return job(*args, **kwargs)
            finally:
                close_old_connections()

        # In a copy of the context, the language that one job activates cannot reach the next.
        work = partial(contextvars.copy_context().run, as_a_request)
        ticket, outcome = next(_tickets), Future[T]()
        self._waiting.put((_place.get(ticket), ticket, outcome, work))
        self._executor.submit(self._run_the_first)
        return await asyncio.wrap_future(outcome)

    def _run_the_first(self) -> None:
        *_, outcome, work = self._waiting.get()
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(work())
            except BaseException as error:
                outcome.set_exception(error)
