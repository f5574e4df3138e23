"""A bounded pool of threads for Django's synchronous code."""

import asyncio
import contextlib
import contextvars
import heapq
import itertools
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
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
        # A stack, so that a job goes to the thread that worked last, whose connection is warm.
        # One executor of many threads would use them in rotation.
        self._idle = [ThreadPoolExecutor(1, f"{name}-{number}") for number in range(threads)]
        self._waiting: list[tuple[int, int, _Job]] = []
        self._lock = threading.Lock()

    async def run(self, job: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        outcome: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        # In a copy of the context, the language that one job activates cannot reach the next.
        own = _Job(contextvars.copy_context(), partial(job, *args, **kwargs), outcome)
        with self._lock:
            if self._idle:
                self._idle[-1].submit(self._work, self._idle[-1], own)
                self._idle.pop()
            else:
                ticket = next(_tickets)
                heapq.heappush(self._waiting, (_place.get(ticket), ticket, own))
        return await outcome

    def _work(self, thread: ThreadPoolExecutor, job: "_Job | None") -> None:
        _thread.in_pool = True
        while job:
            report = job.run()
            # Free before the caller hears, so that its next job finds this thread.
            with self._lock:
                job = heapq.heappop(self._waiting)[-1] if self._waiting else None
                if job is None:
                    self._idle.append(thread)
            report()


@dataclass(frozen=True, slots=True)
class _Job:
    context: contextvars.Context
    work: Callable[[], Any]
    outcome: asyncio.Future[Any]

    def run(self) -> Callable[[], None]:
        """Gives what tells the caller. A job whose caller has left is not started."""
        if self.outcome.cancelled():
            return lambda: None
        try:
            result = self.context.run(self._as_a_request)
        except StopIteration as error:
            # A future refuses to carry it, and its caller would wait for ever.
            return partial(self._tell, self.outcome.set_exception, RuntimeError(repr(error)))
        except BaseException as error:
            return partial(self._tell, self.outcome.set_exception, error)
        return partial(self._tell, self.outcome.set_result, result)

    def _as_a_request(self) -> Any:
        close_old_connections()
        try:
            return self.work()
        finally:
            close_old_connections()

    def _tell(self, settle: Callable[[Any], None], value: object) -> None:
        def unless_cancelled() -> None:
            if not self.outcome.cancelled():
                settle(value)

        with contextlib.suppress(RuntimeError):  # The caller's loop has closed.
            self.outcome.get_loop().call_soon_threadsafe(unless_cancelled)
