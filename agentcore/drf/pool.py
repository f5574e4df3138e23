"""A bounded pool of threads for Django's synchronous code."""

import asyncio
import contextvars
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from django.db import close_old_connections

P = ParamSpec("P")
T = TypeVar("T")


class Pool:
    """Runs jobs side by side, where `database_sync_to_async` would queue them on one thread.

    A job treats its thread's database connection as a request does, so there are never more
    connections than threads, and none outlives `CONN_MAX_AGE` once it is used again.
    """

    def __init__(self, threads: int = 8, name: str = "agentcore") -> None:
        self._executor = ThreadPoolExecutor(threads, thread_name_prefix=name)

    async def run(self, job: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        def as_a_request() -> T:
            close_old_connections()
            try:
                return job(*args, **kwargs)
            finally:
                close_old_connections()

        # In a copy of the context, the language that one job activates cannot reach the next.
        context = contextvars.copy_context()
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._executor, context.run, as_a_request)
