"""Conversations as they are stored: whose they are, their transcript, history and lease."""

import uuid
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from django.contrib.auth.signals import user_logged_in
from django.db import transaction
from django.db.models import F, Max, Q, QuerySet
from django.dispatch import receiver
from django.http import HttpRequest
from django.utils import timezone
from django.utils.html import format_html
from django.utils.module_loading import import_string
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from agentcore import Limits, Message, dumps
from agentcore.drf import guest_id
from chat import photos
from chat.budgets import alerts, reservations
from chat.conf import config
from chat.core import outcomes, secrets, uploads
from chat.core.errors import Gone, NotFound
from chat.core.mail import email_of
from chat.core.visitors import Visitor
from chat.models import Approval, Conversation, Entry, Memory, Outcome, Spend
from chat.traces import keeping

Frame = dict[str, Any]

HEADER = "x-clerk-conversation"
"""Tells a view which conversation a call comes from."""
TRANSCRIPT_ENTRIES = 200
MOST_AWAITED = 10
LEAST_ENTRY_BYTES = 500
"""What an entry counts for at least, so that the limit on bytes also bounds the rows."""


def owned_by(visitor: Visitor) -> QuerySet[Conversation]:
    if visitor.user:
        return Conversation.objects.filter(
            user=visitor.user, approval_request__isnull=not visitor.over_mcp
        )
    return Conversation.objects.filter(user=None, guest=visitor.guest).exclude(guest="")


def earlier(visitor: Visitor, *, for_staff: bool) -> QuerySet[Conversation]:
    spoken = owned_by(visitor).filter(for_staff=for_staff).exclude(title="")
    return spoken.filter(updated__gt=_oldest_kept()).order_by("-updated")


@transaction.atomic
def awaited(visitor: Visitor, besides: Conversation) -> list[Conversation]:
    """The person's other conversations in which staff may write, or that have something unread."""
    others = earlier(visitor, for_staff=besides.for_staff).exclude(pk=besides.pk)
    live = ~Q(handler=Conversation.Handler.CLERK) | Q(told__gt=F("seen"))
    return list(others.filter(live)[:MOST_AWAITED])


def start(visitor: Visitor, *, for_staff: bool = False) -> Conversation:
    new = Conversation.objects.create(user=visitor.user, guest=visitor.guest, for_staff=for_staff)
    if not (for_staff or visitor.over_mcp):
        Outcome.objects.create(conversation=new)
    return new


def find(visitor: Visitor, conversation_id: object) -> Conversation:
    try:
        return owned_by(visitor).get(pk=uuid.UUID(str(conversation_id)), updated__gt=_oldest_kept())
    except (Conversation.DoesNotExist, ValueError):
        raise NotFound(_("There is no such conversation.")) from None


def reloaded(known: Sequence[Conversation]) -> list[Conversation | None]:
    """Each as it is now, or None if it is gone or has passed to someone else."""
    rows = Conversation.objects.filter(
        pk__in=[each.pk for each in known], updated__gt=_oldest_kept()
    )
    stored = {(each.pk, each.user_id, each.guest): each for each in rows}
    return [stored.get((each.pk, each.user_id, each.guest)) for each in known]


def gone() -> Gone:
    return Gone(_("There is no such conversation."))


@transaction.atomic
def delete(conversation: Conversation) -> bool:
    """Delete it with all that hangs from it, unless a turn is running."""
    if not hold(conversation, uuid.uuid4(), for_model=True):
        return False
    row(conversation).delete()
    return True


def reopen(visitor: Visitor, conversation_id: str) -> Conversation:
    conversation = find(visitor, conversation_id)
    row(conversation).update(opened=timezone.now())
    return conversation


def reopened_since(conversation: Conversation, moment: datetime) -> bool:
    return row(conversation).filter(opened__gt=moment).exists()


@receiver(user_logged_in)
def claim(request: HttpRequest | None, user: Any, **kwargs: Any) -> None:
    """Give a guest's conversations to the account that they sign in to, unless it is another's."""
    if not (request and (mark := guest_id(request))):
        return
    if config().is_same_person and not import_string(config().is_same_person)(request, user):
        return
    own = Q(email="") | Q(email__iexact=email_of(user))
    theirs = Conversation.objects.filter(own, user=None, guest=mark)
    theirs.update(user=user, guest="", email="", name="")


@transaction.atomic
def record(conversation: Conversation, frame: Frame) -> Frame:
    """Add a frame to the transcript, and give it back with its place there as `seq`."""
    frame = secrets.hidden(frame)
    kept = _small_enough(frame)
    weight = max(len(dumps(kept).encode()), LEAST_ENTRY_BYTES)
    changes = {"size": F("size") + weight, "updated": timezone.now()}
    words = frame.get("text") or frame.get("title") or (frame.get("photos") and _("A photo"))
    if not conversation.title and words:
        changes["title"] = conversation.title = Truncator(" ".join(words.split())).chars(80)[:80]
    # The update locks the row, so that entries commit in the order of their numbers.
    if not row(conversation).update(**changes):
        raise gone()
    entry = Entry.objects.create(
        conversation=conversation, frame=kept, turn=frame.get("turn"), size=weight
    )
    outcomes.note(conversation, frame)
    if frame["type"] == "staff" or "news" in frame:
        row(conversation).update(told=entry.pk)
    conversation.size += weight
    if conversation.size > config().limits.transcript_bytes:
        _forget_the_start(conversation)
    return {**frame, "seq": entry.pk}


def _small_enough(frame: Frame) -> Frame:
    if "html" not in frame or len(frame["html"].encode()) <= config().limits.card_bytes:
        return frame
    sentence = _("This was too large to keep. Ask again to see it.")
    return {**frame, "html": format_html('<p class="clerk-notice">{}</p>', sentence)}


def _forget_the_start(conversation: Conversation) -> None:
    """Drop the oldest entries, leaving a quarter of the room free so that this is seldom done."""
    room, total = config().limits.transcript_bytes * 3 // 4, 0
    for pk, weight in list(conversation.entries.order_by("-pk").values_list("pk", "size")):
        if total and total + weight > room:
            conversation.entries.filter(pk__lte=pk).delete()
            break
        total += weight
    conversation.size = total
    row(conversation).update(size=total)
    conversation.memories.filter(turn__lte=last_turn(conversation) - Limits().turns).delete()
    settled = conversation.approvals.exclude(state__in=Approval.UNSETTLED)
    settled.filter(expires__lte=timezone.now()).delete()


def transcript(
    conversation: Conversation, after: int = 0, most: int = TRANSCRIPT_ENTRIES
) -> list[Frame]:
    latest = conversation.entries.filter(pk__gt=after).order_by("-pk")[:most]
    return [{**frame, "seq": pk} for pk, frame in latest.values_list("pk", "frame")][::-1]


def last_turn(conversation: Conversation) -> int:
    last: int = conversation.memories.aggregate(last=Max("turn", default=0))["last"]
    return last


def recall(conversation: Conversation) -> list[Message]:
    """The end of the model's history: all that it will be shown, however long the rest is."""
    recent = conversation.memories.filter(turn__gt=last_turn(conversation) - Limits().turns)
    return list(recent.order_by("turn", "pk").values_list("message", flat=True))


def remember(conversation: Conversation, turn: int, message: Message) -> None:
    Memory.objects.create(conversation=conversation, turn=turn, message=secrets.hidden(message))


def hold(conversation: Conversation, turn: uuid.UUID, *, for_model: bool = False) -> bool:
    """Take the right to run a turn. It lapses, so a crash cannot keep it."""
    now = timezone.now()
    free = row(conversation).filter(Q(lease=None) | Q(lease_ends__lte=now))
    if for_model:
        free = free.filter(Q(answering=None) | Q(answering_ends__lte=now))
    return bool(free.update(lease=turn, lease_ends=_lease_end()))


def begin_answering(conversation: Conversation, turn: uuid.UUID) -> None:
    """Trade the lease for one that keeps out only the model's other turns, so that buttons work."""
    row(conversation).filter(lease=turn).update(
        lease=None, answering=turn, answering_ends=_lease_end(), stop_asked=False
    )


def renew(conversation: Conversation, turn: uuid.UUID) -> bool:
    return bool(
        row(conversation).filter(lease=turn).update(lease_ends=_lease_end())
        or row(conversation).filter(answering=turn).update(answering_ends=_lease_end())
    )


def release(conversation: Conversation, turn: uuid.UUID) -> None:
    if not row(conversation).filter(lease=turn).update(lease=None):
        row(conversation).filter(answering=turn).update(answering=None)


def ask_to_stop(conversation: Conversation) -> None:
    if conversation.is_answering:
        row(conversation).filter(answering=conversation.answering).update(stop_asked=True)


def end_abandoned(conversation: Conversation) -> Frame | None:
    """If the worker that was answering has died, say so in the transcript, once."""
    turn = conversation.answering
    if turn is None or conversation.is_answering:
        return None
    lapsed = row(conversation).filter(answering=turn, answering_ends__lte=timezone.now())
    message = _("Sorry, that answer was interrupted.")
    frame = {"type": "error", "code": "interrupted", "message": message, "turn": str(turn)}
    with transaction.atomic():
        return record(conversation, frame) if lapsed.update(answering=None) else None


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=config().limits.lease_seconds)


def purge_expired() -> int:
    """Delete conversations past `KEEP_DAYS`, and those in which nothing was said for a day."""
    yesterday = timezone.now() - timedelta(days=1)
    old = Conversation.objects.filter(
        Q(updated__lte=_oldest_kept()) | Q(title="", updated__lte=yesterday, opened__lte=yesterday)
    )
    deleted = 0
    # Short batches keep SQLite's one write lock free for the site.
    while batch := list(old.values_list("pk", flat=True)[:100]):
        Conversation.objects.filter(pk__in=batch).delete()
        deleted += len(batch)
    outcomes.forget_unused()
    photos.forget_unsent()
    uploads.forget_old()
    reservations.settle_abandoned()
    Spend.objects.filter(day__lt=_oldest_kept().date()).delete()
    keeping.purge_expired()
    alerts.tidy()
    return deleted


def _oldest_kept() -> datetime:
    return timezone.now() - timedelta(days=config().limits.keep_days)


def row(conversation: Conversation) -> QuerySet[Conversation]:
    return Conversation.objects.filter(pk=conversation.pk)
