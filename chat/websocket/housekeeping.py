"""Frames about the conversation and not in it: they need no turn, no tool and no model."""

from django.utils.translation import gettext as _

from chat import conversations
from chat.budgets import rates
from chat.core import broadcast, runtime, visitors
from chat.core.errors import Busy
from chat.handoff import requests
from chat.turns import feedback, frames
from chat.turns.session import ChatSession

PAGE = 30


async def do(session: ChatSession, frame: frames.Housekeeping) -> None:
    def check() -> None:
        rates.count_action(session.visitor)
        session.confirm()
        session.reload()

    await runtime.records.run(check)
    match frame:
        case frames.Listing():
            await _list(session, frame.offset)
        case frames.Delete():
            await _delete(session, frame.id)
        case frames.Rate():
            await _rate(session, frame)
        case frames.Contact():
            visitors.require_write(session.visitor)
            await runtime.records.run(requests.leave_address, session.conversation, frame.email)
            await broadcast.notify(session.conversation, session.channel)
            await session.catch_up()
        case frames.Seen():
            await runtime.records.run(requests.saw, session.conversation, frame.seq)


async def _list(session: ChatSession, offset: int) -> None:
    earlier = conversations.earlier(session.visitor, for_staff=session.conversation.for_staff)
    found = await runtime.records.run(lambda: list(earlier[offset : offset + PAGE + 1]))
    results = [
        {
            "id": str(each.pk),
            "title": each.title,
            "updated": each.updated.isoformat(),
            "handler": each.handler,
            "unread": each.is_unread,
        }
        for each in found[:PAGE]
    ]
    more = len(found) > PAGE
    await session.send(
        {"type": "conversations", "results": results, "offset": offset, "more": more}
    )


async def _delete(session: ChatSession, conversation_id: str) -> None:
    visitors.require_write(session.visitor)
    conversation = await runtime.records.run(conversations.find, session.visitor, conversation_id)
    if not await runtime.records.run(conversations.delete, conversation):
        raise Busy(_("That conversation is still answering. Delete it when it has finished."))
    await session.send({"type": "deleted", "id": str(conversation.pk)})
    # With no sender, so that this socket also finds out if its own conversation has gone.
    await broadcast.notify(conversation)


async def _rate(session: ChatSession, frame: frames.Rate) -> None:
    await session.deliver(
        await runtime.records.run(feedback.rate, session.conversation, frame.turn, frame.helpful)
    )
    if frame.helpful is False:
        await session.offer_staff()
