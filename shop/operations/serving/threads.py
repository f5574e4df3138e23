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


def bounded(application: Callable[..., Awaitable[None]]) -> Application:
    """A request waits for a thread, and frees it once its answer begins: a download may be slow."""

    async def run(scope: Scope, receive: Receive, send: Send) -> None:
        idle = _idle_threads(asyncio.get_running_loop())
        thread = await idle.get()
        with ExitStack() as loan:
            loan.callback(idle.put_nowait, thread)

            async def answer(event: Event) -> None:
                loan.close()
                await send(event)

            async with ThreadSensitiveContext(executor=thread):
                await application(scope, receive, answer)

    return run


@lru_cache(1)
def _idle_threads(loop: asyncio.AbstractEventLoop) -> asyncio.LifoQueue[ThreadPoolExecutor]:
    """A queue belongs to one loop. The last thread in is the first out, so a quiet shop has few."""
    idle = asyncio.LifoQueue[ThreadPoolExecutor]()
    for _ in range(THREADS):
        idle.put_nowait(ThreadPoolExecutor(1, thread_name_prefix="requests"))
    return idle
