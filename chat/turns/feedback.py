"""How the chat is going: the person's thumbs, and an offer of staff when it keeps going badly."""

import uuid
from collections.abc import Sequence

from django.db import transaction
from django.utils.translation import gettext as _

from chat import conversations
from chat.conversations import Frame
from chat.core.errors import NotFound
from chat.models import Conversation, Rating

FAILURES_IN_A_ROW = 2
RECENT_ENTRIES = 40
"""How far back failures are counted, and how soon the offer can be made again."""


@transaction.atomic
def rate(conversation: Conversation, turn: uuid.UUID, helpful: bool | None) -> Frame:
    """Keep a thumb, or with None take it back."""
    if not conversation.entries.filter(turn=turn).exists():
        raise NotFound(_("There is no such answer in this conversation."))
    frame = conversations.record(
        conversation, {"type": "rated", "of": str(turn), "helpful": helpful}
    )
    if helpful is None:
        conversation.ratings.filter(turn=turn).delete()
    else:
        Rating.objects.update_or_create(
            turn=turn, conversation=conversation, defaults={"helpful": helpful}
        )
    return frame


def failed(shown: Sequence[Frame]) -> bool:
    """Whether a turn went wrong. A refused call that the model then put right does not count."""
    results = [frame for frame in shown if frame["type"] == "tool_result"]
    if results and (not results[-1]["ok"] or results[-1].get("code") == "nothing_found"):
        return True
    return any(
        frame.get("code") == "unanswered"
        or (frame["type"] == "error" and frame["code"] != "sign_in")
        for frame in shown
    )


def offer_staff(conversation: Conversation) -> Frame | None:
    """Offer a person, if the latest turns all failed or got a thumb down."""
    if conversation.for_staff or conversation.handler != Conversation.Handler.CLERK:
        return None
    recent = conversations.transcript(conversation, most=RECENT_ENTRIES)
    if any(frame.get("code") == "staff" for frame in recent):
        return None
    thumbs = {frame["of"]: frame["helpful"] for frame in recent if frame["type"] == "rated"}
    turns: dict[str, list[Frame]] = {}
    for frame in recent:
        if "turn" in frame:
            turns.setdefault(frame["turn"], []).append(frame)
    latest = list(turns)[-FAILURES_IN_A_ROW:]
    if sum(thumbs.get(turn) is False or failed(turns[turn]) for turn in latest) < FAILURES_IN_A_ROW:
        return None
    message = _("This does not seem to be working. Would you like to talk to our staff?")
    return conversations.record(
        conversation, {"type": "notice", "code": "staff", "message": message}
    )
