"""Frames about the conversation and not in it: they need no turn, no tool and no model."""

from django.utils.translation import gettext as _

from chat import conversations, feedback, frames, limits, runtime, visitors
from chat.errors import Busy
from chat.handoff import requests
from chat.seat import Seat, look_again

PAGE = 30


async def do(seat: Seat, frame: frames.Chore) -> None:
    def check() -> None:
        limits.count_action(seat.visitor)
        seat.refresh()

    await runtime.records.run(check)
    match frame:
        case frames.Listing():
            await _list(seat, frame.offset)
        case frames.Delete():
            await _delete(seat, frame.id)
        case frames.Rate():
            await _rate(seat, frame)
        case frames.Contact():
            visitors.require_write(seat.visitor)
            await runtime.records.run(requests.leave_address, seat.conversation, frame.email)
            await look_again(seat.conversation, seat.channel)
            await seat.catch_up()
        case frames.Seen():
            await runtime.records.run(requests.saw, seat.conversation, frame.seq)


async def _list(seat: Seat, offset: int) -> None:
    earlier = conversations.earlier(seat.visitor, for_staff=seat.conversation.for_staff)
    found = await runtime.records.run(lambda: list(earlier[offset : offset + PAGE + 1]))
    results = [
        {
            "id": str(each.pk),
            "title": each.title,
            "updated": each.updated.isoformat(),
            "handler": each.handler,
        }
        for each in found[:PAGE]
    ]
    more = len(found) > PAGE
    await seat.send({"type": "conversations", "results": results, "offset": offset, "more": more})


async def _delete(seat: Seat, conversation_id: str) -> None:
    visitors.require_write(seat.visitor)
    conversation = await runtime.records.run(conversations.find, seat.visitor, conversation_id)
    if not await runtime.records.run(conversations.delete, conversation):
        raise Busy(_("That conversation is still answering. Delete it when it has finished."))
    await seat.send({"type": "deleted", "id": str(conversation.pk)})
    # With no sender, so that this socket also finds out if its own conversation has gone.
    await look_again(conversation)


async def _rate(seat: Seat, frame: frames.Rate) -> None:
    await seat.deliver(
        await runtime.records.run(feedback.rate, seat.conversation, frame.turn, frame.helpful)
    )
    if frame.helpful is False:
        await seat.offer_staff()
