"""Downloads that hold no thread and no connection between chunks, however slow the client."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from functools import lru_cache

from asgiref.sync import sync_to_async
from django.db import connection
from django.http import HttpRequest

#: After each turn, as a share of the time that it took.
REST = 0.5


def content(
    request: HttpRequest, chunks: Iterator[bytes]
) -> Iterator[bytes] | AsyncIterator[bytes]:
    """Under ASGI, Django would read a plain iterator to its end before it sent a byte."""
    return _one_by_one(chunks) if hasattr(request, "scope") else chunks


def in_turns(
    request: HttpRequest, chunks: Iterator[bytes]
) -> Iterator[bytes] | AsyncIterator[bytes]:
    """For costly downloads that anyone may start. All of them together get part of one thread."""
    return _taking_turns(chunks) if hasattr(request, "scope") else chunks


async def _one_by_one(chunks: Iterator[bytes]) -> AsyncIterator[bytes]:
    while chunk := await _next(chunks):
        yield chunk


async def _taking_turns(chunks: Iterator[bytes]) -> AsyncIterator[bytes]:
    loop = asyncio.get_running_loop()

    async def take_turn() -> bytes:
        async with _turn(loop):
            began = loop.time()
            chunk = await _next(chunks)
            await asyncio.sleep((loop.time() - began) * REST)
            return chunk

    # Hanging up does not stop the thread, so it must not hand the turn on either.
    while chunk := await asyncio.shield(take_turn()):
        yield chunk


@lru_cache(1)
def _turn(loop: asyncio.AbstractEventLoop) -> asyncio.Lock:
    """A lock belongs to one loop."""
    return asyncio.Lock()


@sync_to_async(thread_sensitive=False)
def _next(chunks: Iterator[bytes]) -> bytes:
    try:
        return next(chunks, b"")
    finally:
        connection.close()
