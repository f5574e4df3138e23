"""A connection pool belongs to the event loop that opened it; tools and models outlive loops."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class LoopLocal(Generic[T]):
    """One client for each running loop, closed when that loop shuts down."""

    def __init__(self, make: Callable[[], T], close: Callable[[T], Awaitable[object]]) -> None:
        self._make, self._close = make, close
        self._held: dict[asyncio.AbstractEventLoop, tuple[T, AsyncGenerator[T]]] = {}

    async def get(self) -> T:
        loop = asyncio.get_running_loop()
        if loop not in self._held:
            holder = self._hold(loop)
            self._held[loop] = await anext(holder), holder
        return self._held[loop][0]

    async def _hold(self, loop: asyncio.AbstractEventLoop) -> AsyncGenerator[T]:
        # asyncio has no shutdown hook, but it does close the generators that are left open.
        client = self._make()
        try:
            yield client
        finally:
            self._held.pop(loop, None)
            await self._close(client)
