"""Work that a cancelled turn must still finish."""

import asyncio
from typing import Any


async def finish_despite_cancel(task: asyncio.Future[Any]) -> asyncio.CancelledError | None:
    """Wait for `task` however often the caller is cancelled. Raise what this returns."""
    cancelled = None
    while not task.done():
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError as error:
            cancelled = error
    return cancelled
