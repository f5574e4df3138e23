"""A turn's writes, in few transactions: on SQLite each one queues for the site's only lock."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import ParamSpec, TypeVar

from django.db import transaction

from agentcore import finish_despite_cancel
from chat.core import runtime
from chat.core.errors import BudgetSpent

P = ParamSpec("P")
T = TypeVar("T")


class Writes:
    def __init__(self) -> None:
        self._waiting: list[Callable[[], object]] = []
        self._lock = asyncio.Lock()

    def later(self, write: Callable[P, object], /, *args: P.args, **kwargs: P.kwargs) -> None:
        """Let a write that nobody waits for go with the next. A turn always ends with one."""
        self._waiting.append(partial(write, *args, **kwargs))

    async def now(self, write: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Commit what has waited, and then this. Once begun, it finishes even if cancelled."""
        async with self._lock:
            job = runtime.records.run(self._commit, partial(write, *args, **kwargs))
            committing = asyncio.ensure_future(job)
            cancelled = await finish_despite_cancel(committing)
            outcome = committing.result()
        if cancelled:
            raise cancelled
        if isinstance(outcome, BudgetSpent):
            raise outcome
        return outcome

    def _commit(self, write: Callable[[], T]) -> T | BudgetSpent:
        waiting = self._waiting[:]
        outcome: T | BudgetSpent
        with transaction.atomic():
            for each in waiting:
                each()
            try:
                outcome = write()
            except BudgetSpent as refusal:
                # Rolling back would lose the alert that tells the owner of it.
                outcome = refusal
        del self._waiting[: len(waiting)]
        return outcome
