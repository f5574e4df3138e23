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
from chat.traces import recording
from chat.turns import buttons, guided, model, verdicts
from chat.turns.lease import leased
from chat.turns.turn import Turn

__all__ = ["take"]


async def take(seat: Seat, frame: frames.Incoming | None, stop: asyncio.Event) -> None:
    """Answer one frame. `stop` ends the model's part; nothing interrupts a write."""
    turn, for_model = await runtime.records.run(_prepare, seat, frame, stop)

    def begin() -> None:
        if isinstance(frame, frames.Message):
            if seat.conversation.handler != Conversation.Handler.CLERK:
                visitors.require_write(seat.visitor)
            turn.record({"type": "said", "text": frame.text})

    async with leased(turn, for_model=for_model, begin=begin), recording.recorded(turn, frame):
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
        if feedback.failed(turn.shown):
            await seat.offer_staff()


def _prepare(seat: Seat, frame: frames.Incoming | None, stop: asyncio.Event) -> tuple[Turn, bool]:
    """Check who is asking and how often. Gives the turn, and whether it may ask the model."""
    is_message = isinstance(frame, frames.Message)
    (limits.count_message if is_message else limits.count_action)(seat.visitor)
    turn = Turn.of(seat, stop)
    recording.begin(turn, frame)
    if isinstance(frame, frames.Verdict):
        return turn, verdicts.is_for_the_model(seat.conversation, frame)
    return turn, is_message


async def _tell_staff(turn: Turn, text: str) -> None:
    seat = turn.seat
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
