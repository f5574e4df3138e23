"""What the chat does about each frame."""

import asyncio

from django.utils import timezone
from django.utils.translation import gettext as _

from agentcore import ModelError, NoModel
from agentcore.drf import run_as_view
from chat import photos
from chat.budgets import rates
from chat.core import runtime, visitors
from chat.core.errors import BudgetSpent
from chat.handoff import requests
from chat.models import Conversation
from chat.turns import buttons, feedback, frames, guided, model, tracing, unseen, verdicts
from chat.turns.lease import leased
from chat.turns.session import ChatSession
from chat.turns.turn import Turn


async def take(session: ChatSession, frame: frames.Incoming | None, stop: asyncio.Event) -> None:
    """Answer one frame. `stop` ends the model's part; nothing interrupts a write."""
    turn, for_model = await runtime.records.run(_prepare, session, frame, stop)
    timezone.activate(session.caller.time_zone or timezone.get_default_timezone())

    def begin() -> None:
        if isinstance(frame, frames.Message):
            if session.conversation.handler != Conversation.Handler.CLERK:
                visitors.require_write(session.visitor)
            sent = photos.send(session.conversation, frame.photos)
            named = {"ref": frame.ref} if frame.ref else {}
            turn.record({"type": "said", "text": frame.text, **named, **sent})

    async with leased(turn, for_model=for_model, begin=begin), tracing.recorded(turn, frame):
        await verdicts.finish_interrupted(turn)
        match frame:
            case frames.Message():
                await _answer(turn, frame)
            case frames.Call():
                await buttons.press(turn, frame)
            case frames.Verdict():
                await verdicts.give(turn, frame)
            case frames.Signal(type="take_back"):
                visitors.require_write(session.visitor)
                await session.deliver(
                    await runtime.records.run(requests.hand_back, session.conversation)
                )
                await session.send({**session.state(), "busy": False})
        if feedback.failed(turn.shown):
            await session.offer_staff()


def _prepare(
    session: ChatSession, frame: frames.Incoming | None, stop: asyncio.Event
) -> tuple[Turn, bool]:
    """Check who is asking and how often. Gives the turn, and whether it may ask the model."""
    is_message = isinstance(frame, frames.Message)
    (rates.count_message if is_message else rates.count_action)(session.visitor)
    turn = Turn.of(session, stop)
    tracing.begin(turn, frame)
    if isinstance(frame, frames.Verdict):
        return turn, verdicts.is_for_the_model(session.conversation, frame)
    return turn, is_message


async def _tell_staff(turn: Turn, message: frames.Message) -> None:
    session = turn.session
    await turn.history.say(message.words, pictures=message.pictures)
    # It may send an email, which must not hold up the threads that keep the records.
    await runtime.calls().run(
        run_as_view,
        session.caller,
        lambda request: requests.wrote(request, session.conversation, message.text),
    )


async def _answer(turn: Turn, message: frames.Message) -> None:
    with_staff = turn.session.conversation.handler != Conversation.Handler.CLERK
    if not with_staff and await guided.points_to_the_button(turn, message):
        return
    await verdicts.withdraw_all(turn)
    if with_staff:
        await _tell_staff(turn, message)
        return
    before = turn.history.turn
    try:
        if turn.session.is_guided:
            raise NoModel("This session is guided.")
        await model.answer(turn, message)
    except (ModelError, BudgetSpent) as failure:
        await model.report(turn, failure)
        if turn.history.turn == before:
            await turn.history.say(message.words, pictures=message.pictures)
        if message.photos and not turn.acted:
            await unseen.answer(turn, with_words=bool(message.text))
        if message.text and not turn.acted:
            notice = _("No AI model is answering, so here is the closest match to your words.")
            await turn.session.send({"type": "text", "delta": notice, "guided": True})
            await guided.answer(turn, message)
