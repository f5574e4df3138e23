"""How conversations go, noted as their transcripts grow, and added up for the site's owner."""

import re
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from typing import Any

from django.db.models import Count, Max, Min, Q, QuerySet, Sum, Value
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.text import Truncator

from chat.models import Conversation, OpenQuestion, Outcome

Reason = OpenQuestion.Reason

UNANSWERED = "unanswered"
"""The code of a frame in which the clerk says that it cannot help."""
SOLVED = Q(answered__isnull=False, is_stuck=False, is_handed_over=False, thumbs_down=0)


@dataclass(frozen=True)
class Tally:
    conversations: int
    solved: int
    handed_over: int
    thumbs_up: int
    thumbs_down: int


@dataclass(frozen=True)
class Gap:
    """The open questions that have the same words."""

    key: str
    question: str
    asked: int
    thumbs_down: int
    latest: datetime


def note(conversation: Conversation, frame: dict[str, Any]) -> None:
    """Take in a frame that has just been added to the transcript."""
    if conversation.for_staff:
        return
    kind, code, now = frame.get("type"), frame.get("code"), timezone.now()
    if kind == "rated":
        _note_thumb(conversation, frame["of"], frame["helpful"])
    elif "turn" not in frame:
        return
    elif code in (UNANSWERED, "nothing_found"):
        if _update(conversation, is_stuck=True):
            _open(conversation, frame["turn"], Reason.UNANSWERED)
    elif kind == "error" or frame.get("ok") is False:
        _update(conversation, is_stuck=True)
    elif kind in ("reply", "tool_result"):
        _update(conversation, answered=now, is_stuck=False)
        # An empty look-up may have been only a step on the way to this.
        OpenQuestion.objects.filter(turn=frame["turn"], reason=Reason.UNANSWERED).delete()
    elif kind in ("said", "form", "approval"):
        _update(conversation)


def note_handoff(conversation: Conversation) -> None:
    _update(conversation, is_handed_over=True)


def _update(conversation: Conversation, **changes: Any) -> bool:
    """False for a conversation that is not counted, such as an outside assistant's."""
    started = Coalesce("started", Value(timezone.now()))
    own = Outcome.objects.filter(conversation=conversation)
    return bool(own.update(started=started, **changes))


def _note_thumb(conversation: Conversation, turn: str, helpful: bool | None) -> None:
    thumbs = [*conversation.ratings.exclude(turn=turn).values_list("helpful", flat=True), helpful]
    if not _update(conversation, thumbs_up=thumbs.count(True), thumbs_down=thumbs.count(False)):
        return
    if helpful is False:
        _open(conversation, turn, Reason.THUMB_DOWN)
    else:
        conversation.open_questions.filter(turn=turn, reason=Reason.THUMB_DOWN).delete()


def _open(conversation: Conversation, turn: str, reason: str) -> None:
    frames = conversation.entries.filter(turn=turn).values_list("frame", flat=True)
    text = next((frame["text"] for frame in frames if frame["type"] == "said"), "")
    if words := re.findall(r"\w+", text.casefold()):
        question = OpenQuestion(
            turn=turn,
            conversation=conversation,
            text=Truncator(" ".join(text.split())).chars(300)[:300],
            key=sha256(" ".join(words).encode()).hexdigest()[:32],
            reason=reason,
        )
        OpenQuestion.objects.bulk_create([question], ignore_conflicts=True)


def tally(outcomes: QuerySet[Outcome]) -> Tally:
    sums = outcomes.aggregate(
        all=Count("pk"),
        solved=Count("pk", filter=SOLVED),
        handed_over=Count("pk", filter=Q(is_handed_over=True)),
        up=Sum("thumbs_up", default=0),
        down=Sum("thumbs_down", default=0),
    )
    return Tally(sums["all"], sums["solved"], sums["handed_over"], sums["up"], sums["down"])


def gaps(questions: QuerySet[OpenQuestion], limit: int) -> list[Gap]:
    """Those asked in most conversations come first, and then the latest."""
    alike = questions.values_list("key").annotate(
        question=Min("text"),
        asked=Count("conversation", distinct=True),
        down=Count("pk", filter=Q(reason=Reason.THUMB_DOWN)),
        latest=Max("created"),
    )
    return [Gap(*row) for row in alike.order_by("-asked", "-latest")[:limit]]


def forget_unused() -> None:
    Outcome.objects.filter(conversation=None, started=None).delete()
