"""What the chat does about each frame."""

import asyncio

from django.utils.translation import gettext as _

from agentcore.drf import look
from agentcore.errors import ModelError
from chat import feedback, frames, limits, runtime, visitors
from chat.errors import BudgetSpent
from chat.handoff import requests
from chat.models import Conversation
from chat.seat import Seat
from chat.traces.recording import recorded
from chat.turns import buttons, guided, model, verdicts
from chat.turns.turn import Turn, leased

__all__ = ["take"]


async def take(seat: Seat, frame: frames.Incoming | None, stop: asyncio.Event) -> None:
    """Answer one frame. `stop` ends the model's part; nothing interrupts a write."""
    count = limits.count_message if isinstance(frame, frames.Message) else limits.count_action
    async with leased(seat, stop, count) as turn, recorded(turn, frame):
        await verdicts.finish_interrupted(turn)
        match frame:
            case frames.Message():
                await _answer(turn, frame)
            case frames.Call():
                await buttons.press(turn, frame)
            case frames.Verdict():
                await verdicts.give(turn, frame)
            case frames.Signal(type="take_back"):
                visitors.require_write(seat.visitor)
                await seat.deliver(await runtime.records.run(requests.hand_back, seat.conversation))
                await seat.send({**seat.state(), "busy": False})
        if feedback.failed(seat.shown):
            await seat.offer_staff()


async def _tell_staff(turn: Turn, text: str) -> None:
    seat = turn.seat
    visitors.require_write(seat.visitor)
    await seat.show({"type": "said", "text": text})
    await turn.history.say(text)
    # It may send an email, which must not hold up the threads that keep the records.
    await runtime.calls().run(
        look, seat.caller, lambda request: requests.wrote(request, seat.conversation, text)
    )


async def _answer(turn: Turn, message: frames.Message) -> None:
    await verdicts.withdraw_all(turn)
    if turn.seat.conversation.handler != Conversation.Handler.CLERK:
        await _tell_staff(turn, message.text)
        return
    await turn.seat.show({"type": "said", "text": message.text})
    before = turn.history.turn
    try:
        await model.answer(turn, message)
    except (ModelError, BudgetSpent) as failure:
        await model.report(turn, failure)
        if turn.history.turn == before:
            await turn.history.say(message.text)
        if not turn.acted:
            notice = _("No AI model is answering, so here is the closest match to your words.")
            await turn.seat.send({"type": "text", "delta": notice, "guided": True})
            await guided.answer(turn, message.text, message.rows)
