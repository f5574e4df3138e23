"""The model's part of a turn: agentcore's loop, held to the budget and shown as frames."""

import asyncio
import logging
from collections.abc import Sequence
from datetime import datetime
from importlib.resources import files

from django.shortcuts import resolve_url
from django.utils import timezone
from django.utils.translation import gettext as _

from agentcore import (
    Agent,
    Arguments,
    ContentFiltered,
    EmptyReply,
    Host,
    Limits,
    Model,
    ModelError,
    NoModel,
    Result,
    Route,
    Tool,
    Usage,
)
from chat import conversations, photos
from chat.budgets import reservations
from chat.conf import config
from chat.core import facts, persona, runtime
from chat.core.errors import BudgetSpent
from chat.display import shapes
from chat.models import Reservation, Trace
from chat.turns import frames, leading, routing
from chat.turns.relay import Relay
from chat.turns.turn import Turn

logger = logging.getLogger(__name__)

PROMPT = files("chat.turns").joinpath("prompt.md").read_text(encoding="utf-8").strip()
TOOL_BYTES = 7_000
"""The offered tools go out with every request, and are most of what a turn costs."""
TOOL_GROWTH = 2.5
"""Tools that stay are cached, and so are cheaper than tools that come and go."""
OLDER_BYTES = 10_000


async def answer(turn: Turn, message: frames.Message) -> None:
    agent = await _agent(turn)
    turn.trace.turn.facts["kind"] = Trace.Kind.MODEL.value
    scene = await routing.scene(turn, message.rows)
    # The router cannot see a photo, and words that come with one are mostly about it.
    route = Route() if message.photos else await routing.route(turn, message, scene)
    lead = leading.lead(turn, message.text, route, scene)
    context = _context(turn, message, () if lead.read and route.is_sure_read else lead.likely)
    events = agent.run(message.words, pictures=message.pictures, context=context, lead=lead)
    await Relay(turn).run(events)


async def resume(turn: Turn) -> None:
    await Relay(turn).run((await _agent(turn)).resume({}))


async def report(turn: Turn, failure: ModelError | BudgetSpent) -> None:
    """Say that a model that is set up is not answering. Only a staff conversation is told why."""
    if isinstance(failure, NoModel):
        return
    whole = turn.trace.turn
    whole.fail(failure)
    if isinstance(failure, BudgetSpent):
        whole.error = failure.code
        await turn.show(failure.as_frame())
        return
    logger.error("The clerk's model failed (%s): %s", failure.fault, failure)
    if isinstance(failure, ContentFiltered):
        fault, message = "filter", _("The AI provider's content filter blocked that answer.")
    elif isinstance(failure, EmptyReply):
        fault, message = "empty", _("Sorry, the assistant gave no answer.")
    else:
        fault, message = "busy", _("The assistant is not available just now.")
    if turn.session.conversation.for_staff:
        fault, message = failure.fault, f"{message} {failure}"
    await turn.show({"type": "error", "code": f"model_{fault}", "message": message})


def _model(turn: Turn) -> Model:
    return turn.session.model or runtime.model()


async def _agent(turn: Turn) -> Agent:
    model, caps = _model(turn), config().limits
    clerk, known = await runtime.records.run(lambda: (persona.current(), facts.current()))
    turn.trace.agent = clerk.name
    role = "a signed-in user" if turn.session.visitor.user else "a guest"
    if turn.session.conversation.for_staff:
        role = "a member of this site's staff"
    own = clerk.instructions if turn.session.instructions is None else turn.session.instructions
    parts = (PROMPT.format(name=clerk.name, role=role), known, own)
    return Agent(
        model,
        turn.tools,
        instructions="\n".join(filter(None, parts)),
        history=turn.history,
        host=_Metered(turn),
        limits=Limits(
            steps=caps.steps,
            seconds=caps.turn_seconds,
            tool_bytes=TOOL_BYTES,
            tool_growth=TOOL_GROWTH,
            older_bytes=OLDER_BYTES,
        ),
        known_ids=True,
        trace=turn.trace,
    )


def _context(turn: Turn, message: frames.Message, likely: Sequence[str]) -> str:
    """What changes from turn to turn. It goes last, so that the provider's cache holds the rest."""
    now = datetime.now(timezone.get_current_timezone())
    # Without the offset, a model that is asked for "the weekend" writes its times in UTC.
    lines = [f"Now: {now:%A %Y-%m-%d %H:%M UTC%z}."]
    if turn.session.visitor.user is None:
        sign_in = resolve_url(config().sign_in_url)
        lines.append(f"The user is a guest, and has more tools after signing in at {sign_in}")
    if message.page:
        lines.append(f"Their page: {message.page}")
    for listing, row in list(message.rows.items())[:2]:
        if tool := turn.tools.get(listing):
            lines.append(f"It shows {shapes.noun(shapes.reads(tool) or '')} {row}.")
    if likely:
        # A small model that is not told will rather apologise than call anything.
        lines.append(f"If it fits, answer by calling the tool {likely[0]}.")
    return "\n".join(lines)


class _Metered(Host):
    def __init__(self, turn: Turn) -> None:
        super().__init__()
        self.turn = turn
        self.reservation: Reservation | None = None

    async def call(self, tool: Tool, arguments: Arguments) -> Result:
        return await self.turn.send(tool, arguments)

    async def picture(self, name: str) -> str | None:
        return await runtime.records.run(photos.for_model, self.turn.session.conversation, name)

    async def before_request(self, tokens: int) -> None:
        turn, most = self.turn, reservations.most_for(_model(self.turn), tokens)

        def reserve() -> None:
            self.reservation = reservations.reserve(turn.session.visitor, most, turn.id)
            if turn.session.conversation.answering != turn.id:
                conversations.begin_answering(turn.session.conversation, turn.id)

        await turn.recheck()
        try:
            await turn.writes.now(reserve)
        except asyncio.CancelledError:
            await self.after_request(Usage())
            raise
        turn.is_asking = True

    async def after_request(self, usage: Usage) -> None:
        self.turn.is_asking = False
        self.turn.session.let_pass(False)
        if self.reservation:
            self.turn.writes.later(reservations.settle, self.reservation, usage)
        self.reservation = None
