"""Turns that check on their people at the same moment share a thread and a query."""

import asyncio
from contextvars import Context, copy_context
from typing import NamedTuple

from chat import conversations
from chat.core import runtime
from chat.turns.session import ChatSession

TOGETHER = 16
"""Each is authenticated by itself, which on some sites is a call to another server."""

_forming: dict[asyncio.AbstractEventLoop, "_Batch"] = {}


async def refresh(session: ChatSession) -> None:
    """Raise `IdentityChanged` or `Gone`, or else bring the session's conversation up to date."""
    loop = asyncio.get_running_loop()
    if loop not in _forming or len(_forming[loop].members) == TOGETHER:
        _forming[loop] = _Batch()
    batch = _forming[loop]
    place = len(batch.members)
    batch.members.append((session, copy_context()))
    found = (await asyncio.shield(batch.findings))[place]
    if found.fault:
        raise found.fault
    if found.is_gone:
        raise conversations.gone()


class _Finding(NamedTuple):
    fault: Exception | None
    is_gone: bool


class _Batch:
    def __init__(self) -> None:
        self.members: list[tuple[ChatSession, Context]] = []
        self.findings = asyncio.create_task(self._run())

    async def _run(self) -> list[_Finding]:
        if _forming.get(loop := asyncio.get_running_loop()) is self:
            del _forming[loop]
        return await runtime.records.run(self._check)

    def _check(self) -> list[_Finding]:
        sessions = [session for session, _context in self.members]
        stored = conversations.reloaded([session.conversation for session in sessions])
        for session, conversation in zip(sessions, stored, strict=True):
            session.conversation = conversation or session.conversation
        return [
            _Finding(context.run(_fault, session), is_gone=conversation is None)
            for (session, context), conversation in zip(self.members, stored, strict=True)
        ]


def _fault(session: ChatSession) -> Exception | None:
    try:
        session.confirm()
    except Exception as fault:
        return fault
    return None
