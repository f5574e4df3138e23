"""A fixed set of threads for Django's ASGI handler.

By itself it starts a thread and a database connection for each request, without bound.
"""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import lru_cache

from asgiref.sync import ThreadSensitiveContext

from shop.operations.serving.edge import Application, Event, Receive, Scope, Send

THREADS = 16
#: Python runs one thread at a time. More requests at once would finish no sooner, and would crowd
#: out the chat, and whoever holds a lock in the database.
AT_ONCE = 2
#: A request that has run for this long is likely waiting for something, so the next one starts.
HEAD_START_SECONDS = 0.2


def bounded(application: Callable[..., Awaitable[None]]) -> Application:
    """A request waits for a thread, and frees it once its answer begins: a download may be slow."""

    async def run(scope: Scope, receive: Receive, send: Send) -> None:
        loop = asyncio.get_running_loop()
        idle, places = _idle_threads(loop), _places(loop)
        with ExitStack() as loan:
            await places.acquire()
            place = loan.enter_context(ExitStack())
            place.callback(places.release)
            thread = await idle.get()
            loan.callback(idle.put_nowait, thread)
            place.callback(loop.call_later(HEAD_START_SECONDS, place.close).cancel)

            async def answer(event: Event) -> None:
                loan.close()
                await send(event)

            async with ThreadSensitiveContext(executor=thread):
                await application(scope, receive, answer)

    return run


@lru_cache(1)
def _places(loop: asyncio.AbstractEventLoop) -> asyncio.Semaphore:
    return asyncio.Semaphore(AT_ONCE)


@lru_cache(1)
def _idle_threads(loop: asyncio.AbstractEventLoop) -> asyncio.LifoQueue[ThreadPoolExecutor]:
    """A queue belongs to one loop. The last thread in is the first out, so a quiet shop has few."""
    idle = asyncio.LifoQueue[ThreadPoolExecutor]()
    for _ in range(THREADS):
        idle.put_nowait(ThreadPoolExecutor(1, thread_name_prefix="requests"))
    return idle
