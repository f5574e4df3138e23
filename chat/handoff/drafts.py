"""A reply that the model drafts for staff. It is only ever put in their text box."""

import html
import logging
from importlib.resources import files

from asgiref.sync import async_to_sync
from django.http import HttpRequest
from django.utils.html import strip_tags
from django.utils.translation import gettext as _
from rest_framework.authentication import SessionAuthentication

from agentcore import (
    Agent,
    Arguments,
    Done,
    Effect,
    Host,
    Limits,
    ModelError,
    Result,
    Tool,
    Usage,
)
from agentcore.drf import Caller, authenticated, run_as_view, sender
from chat import conversations, photos
from chat.budgets import rates, reservations
from chat.conf import config
from chat.conversations import Frame
from chat.core import persona, runtime
from chat.core.errors import BudgetSpent, Refusal
from chat.core.visitors import Visitor
from chat.models import Conversation, Reservation

logger = logging.getLogger(__name__)

PROMPT = files("chat.handoff").joinpath("draft.md").read_text(encoding="utf-8").strip()
LIMITS = Limits(steps=5, seconds=50, tool_bytes=7_000)
ENTRIES, CARD_CHARACTERS, TRANSCRIPT_CHARACTERS = 40, 600, 12_000
SPEAKERS = {"said": "Visitor", "staff": "Staff", "reply": "AI assistant"}


def write(request: HttpRequest, conversation: Conversation, notes: str) -> str:
    """The model reads what the inbox shows, and looks up only what this member of staff may."""
    host = _Desk(request, conversation)
    rates.count_message(host.visitor)
    frames = conversations.transcript(conversation, most=ENTRIES)
    said = [frame for frame in frames if frame["type"] == "said"]
    asked = next((frame["text"] for frame in reversed(said) if frame["text"]), "")
    text = f"Draft the reply to: {conversation.handoff_summary}\n{asked}"
    if notes:
        text += f"\n\nStaff want it to say: {notes[: config().limits.message_characters]}"
    pictures = [photo["id"] for frame in reversed(said) for photo in frame.get("photos", ())]
    context = _context(conversation, frames)

    async def ask(agent: Agent) -> str:
        events = [event async for event in agent.run(text, context=context, pictures=pictures)]
        return next(e.text for e in reversed(events) if isinstance(e, Done))

    instructions = f"{PROMPT}\n{persona.current().instructions}"
    tools = runtime.site().toolbox.only(host.callers)
    try:
        agent = Agent(runtime.model(), tools, instructions=instructions, host=host, limits=LIMITS)
        draft = async_to_sync(ask)(agent).strip()
    except BudgetSpent:
        raise Refusal(_("The clerk's budget is used up, so it cannot write a draft.")) from None
    except ModelError as failure:
        logger.error("The clerk's model failed (%s): %s", failure.fault, failure)
        draft = ""
    if not draft:
        raise Refusal(_("The model gave no draft. Try again, or write the reply yourself."))
    return draft[: config().limits.message_characters]


def _context(conversation: Conversation, frames: list[Frame]) -> str:
    who = conversation.user or "a guest, who has not proven who they are"
    lines = "\n".join(filter(None, map(_line, frames)))
    return f"The visitor is {who}. The transcript:\n{lines[-TRANSCRIPT_CHARACTERS:]}"


def _line(frame: Frame) -> str:
    if speaker := SPEAKERS.get(frame["type"]):
        return f"{speaker}: {' '.join(frame['text'].split()) or '(a photo)'}"
    if frame["type"] == "tool_result":
        words = html.unescape(strip_tags(frame["html"].replace("<", " <"))).split()
        return f"(Shown: {' '.join(words)[:CARD_CHARACTERS]})"
    return ""


class _Desk(Host):
    def __init__(self, request: HttpRequest, conversation: Conversation) -> None:
        super().__init__()
        self.conversation = conversation
        self.visitor = Visitor.of(authenticated(request, [SessionAuthentication()]))
        self.reservation: Reservation | None = None
        staff = Caller.from_session(request)
        # Or "my orders" would put the staff member's own in a reply to somebody else.
        stranger = Caller.from_session(request)
        stranger.cookies.clear()
        stranger.headers.pop("authorization", None)
        self.callers = _reads(staff, for_staff=True) | _reads(stranger, for_staff=False)

    async def call(self, tool: Tool, arguments: Arguments) -> Result:
        return await tool.call(arguments, send=sender(self.callers[tool.name], runtime.calls()))

    async def picture(self, name: str) -> str | None:
        return await runtime.records.run(photos.for_model, self.conversation, name)

    async def before_request(self, tokens: int) -> None:
        most = reservations.most_for(runtime.model(), tokens)
        self.reservation = await runtime.records.run(
            reservations.reserve, self.visitor, most, seconds=LIMITS.seconds
        )

    async def after_request(self, usage: Usage) -> None:
        assert self.reservation
        await runtime.records.run(reservations.settle, self.reservation, usage)


def _reads(caller: Caller, *, for_staff: bool) -> dict[str, Caller]:
    tools = [t for t in runtime.tools_of_kind(for_staff=for_staff) if t.effect is Effect.READ]
    permitted = run_as_view(caller, lambda request: runtime.site().permitted(request, tools))
    return dict.fromkeys(permitted, caller)
