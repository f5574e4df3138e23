"""Downloads that hold no thread and no connection between chunks, however slow the client."""

from collections.abc import AsyncIterator, Iterator

from asgiref.sync import sync_to_async
from django.db import connection
from django.http import HttpRequest


def content(
    request: HttpRequest, chunks: Iterator[bytes]
) -> Iterator[bytes] | AsyncIterator[bytes]:
    """Under ASGI, Django would read a plain iterator to its end before it sent a byte."""
    return _one_by_one(chunks) if hasattr(request, "scope") else chunks


async def _one_by_one(chunks: Iterator[bytes]) -> AsyncIterator[bytes]:
    def next_chunk() -> bytes:
        try:
            return next(chunks, b"")
        finally:
            connection.close()

    while chunk := await sync_to_async(next_chunk, thread_sensitive=False)():
        yield chunk
