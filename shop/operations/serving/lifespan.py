"""Starting and stopping with an ASGI server that is not the shop's own."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack

from django.core.management import CommandError

from shop.operations.serving.edge import Application, Receive, Scope, Send


def self_starting(site: Application, running: Callable[[], AbstractContextManager]) -> Application:
    """Enter `running` when the server starts or, as daphne never says so, at the first request.

    Not at import: gunicorn may fork after that, and threads do not survive a fork.
    """
    exits, one_start, started = ExitStack(), asyncio.Lock(), asyncio.Event()

    async def start() -> None:
        async with one_start:
            if not started.is_set():
                await asyncio.to_thread(exits.enter_context, running())
                started.set()

    async def lifespan(receive: Receive, send: Send) -> None:
        await receive()
        try:
            await start()
        except CommandError as fault:
            await send({"type": "lifespan.startup.failed", "message": str(fault)})
            return
        await send({"type": "lifespan.startup.complete"})
        await receive()
        await asyncio.to_thread(exits.close)
        await send({"type": "lifespan.shutdown.complete"})

    async def application(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await lifespan(receive, send)
        else:
            await start()
            await site(scope, receive, send)

    return application
