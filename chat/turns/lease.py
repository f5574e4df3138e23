"""A turn's hold on its conversation, which keeps out other turns on any worker."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator, Callable

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from chat import conversations
from chat.budgets import reservations
from chat.conf import config
from chat.core import broadcast, runtime
from chat.core.errors import Busy
from chat.turns import approvals
from chat.turns.turn import Turn

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.1


@contextlib.asynccontextmanager
async def leased(
    turn: Turn, *, for_model: bool = False, begin: Callable[[], None] = lambda: None
) -> AsyncIterator[None]:
    """Wait for the conversation, and load it. `begin` commits together with the lease.

    A turn that is not `for_model` does not wait for a model that is answering.
    """
    session = turn.session

    def take() -> None:
        if not conversations.hold(session.conversation, turn.id, for_model=for_model):
            raise Busy(_("This conversation is still answering in another window."))
        session.reload()
        if interrupted := conversations.end_abandoned(session.conversation):
            turn.shown.append(interrupted)
        begin()

    def load() -> None:
        turn.history.messages = conversations.recall(session.conversation)
        turn.unsettled = approvals.unsettled(session.conversation)

    await _wait_to(take, turn, for_model)
    renewing = asyncio.create_task(_keep(turn, ended := asyncio.Event()))
    try:
        for frame in turn.shown:
            await session.deliver(frame)
        await runtime.records.run(load)
        yield
    finally:
        ended.set()
        await renewing
        try:
            await turn.writes.now(conversations.release, session.conversation, turn.id)
        except IntegrityError:
            # If the conversation was deleted with its account, this says so.
            await runtime.records.run(session.reload)
            raise
        await broadcast.notify(session.conversation, session.channel)


async def _wait_to(take: Callable[[], None], turn: Turn, for_model: bool) -> None:
    session, caps = turn.session, config().limits
    # Long enough to outlast the lease of a worker that has died.
    deadline = time.monotonic() + caps.lease_seconds + 1 + (caps.turn_seconds if for_model else 0)
    while True:
        try:
            return await turn.writes.now(take)
        except Busy:
            while True:
                if time.monotonic() > deadline or await _is_set_within(turn.stop, POLL_SECONDS):
                    raise
                await runtime.records.run(session.reload)
                session.let_pass(for_model and session.conversation.is_answering)
                if not (session.conversation.busy if for_model else session.conversation.is_leased):
                    break


async def _keep(turn: Turn, ended: asyncio.Event) -> None:
    @transaction.atomic
    def renew() -> bool:
        reservations.renew(turn.id)
        return conversations.renew(turn.session.conversation, turn.id)

    while not await _is_set_within(ended, config().limits.lease_seconds / 3):
        try:
            held = await runtime.records.run(renew)
        except Exception:
            logger.exception("A turn's lease could not be renewed.")
            held = False
        if not held:
            turn.stop.set()


async def _is_set_within(event: asyncio.Event, seconds: float) -> bool:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()
