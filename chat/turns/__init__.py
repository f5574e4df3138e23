"""What the chat does about each frame."""

import asyncio

from django.utils.translation import gettext as _

from agentcore.errors import ModelError
from chat import frames, handoff, limits, runtime
from chat.errors import BudgetSpent
from chat.models import Conversation
from chat.seat import Seat
from chat.turns import buttons, guided, model, verdicts
from chat.turns.turn import Turn, leased

__all__ = ["take"]


async def take(seat: Seat, frame: frames.Incoming | None, stop: asyncio.Event) -> None:
    """Answer one frame. `stop` ends the model's part; nothing interrupts a write."""
    count = limits.count_message if isinstance(frame, frames.Message) else limits.count_action
    async with leased(seat, stop, count) as turn:
        await verdicts.finish_interrupted(turn)
        match frame:
            case frames.Message():
                await _answer(turn, frame)
            case frames.Call():
                await buttons.press(turn, frame)
            case frames.Verdict():
                await verdicts.give(turn, frame)
            case frames.Signal(type="take_back"):
                await seat.deliver(await runtime.records.run(handoff.hand_back, seat.conversation))
                await seat.send({**seat.state(), "busy": False})


async def _answer(turn: Turn, message: frames.Message) -> None:
    await verdicts.withdraw_all(turn)
    await turn.seat.show({"type": "said", "text": message.text})
    if turn.seat.conversation.handler != Conversation.Handler.CLERK:
        await turn.history.say(message.text)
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
            await guided.answer(turn, message.text)
