"""Conversations as they are stored: whose they are, their transcript, history and lease."""

import uuid
from datetime import datetime, timedelta
from typing import Any

from django.contrib.auth.signals import user_logged_in
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max, Q, QuerySet
from django.dispatch import receiver
from django.http import HttpRequest
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from agentcore.drf import guest_mark
from agentcore.history import Message
from agentcore.host import Limits
from chat.conf import config
from chat.errors import NotFound
from chat.models import Conversation, Entry, Memory, Spend
from chat.visitors import Visitor

Frame = dict[str, Any]

TRANSCRIPT_ENTRIES = 200


def owned_by(visitor: Visitor) -> QuerySet[Conversation]:
    if visitor.user:
        return Conversation.objects.filter(user=visitor.user)
    return Conversation.objects.filter(user=None, guest=visitor.guest).exclude(guest="")


def start(visitor: Visitor, *, for_staff: bool = False) -> Conversation:
    return Conversation.objects.create(user=visitor.user, guest=visitor.guest, for_staff=for_staff)


def find(visitor: Visitor, conversation_id: object) -> Conversation:
    try:
        return owned_by(visitor).get(pk=str(conversation_id), updated__gt=_oldest_kept())
    except (Conversation.DoesNotExist, ValidationError):
        raise NotFound(_("There is no such conversation.")) from None


def reopen(visitor: Visitor, conversation_id: str) -> Conversation:
    conversation = find(visitor, conversation_id)
    _row(conversation).update(opened=timezone.now())
    return conversation


def reopened_since(conversation: Conversation, moment: datetime) -> bool:
    return _row(conversation).filter(opened__gt=moment).exists()


@receiver(user_logged_in)
def claim(request: HttpRequest | None, user: Any, **kwargs: Any) -> None:
    """Give a guest's conversations to the account that they sign in to."""
    if request and (mark := guest_mark(request)):
        Conversation.objects.filter(user=None, guest=mark).update(user=user, guest="")


@transaction.atomic
def record(conversation: Conversation, frame: Frame) -> Frame:
    """Add a frame to the transcript, and give it back with its place there as `seq`."""
    changes: dict[str, Any] = {"updated": timezone.now()}
    if not conversation.title and (words := frame.get("text") or frame.get("title")):
        changes["title"] = conversation.title = Truncator(" ".join(words.split())).chars(80)[:80]
    # The update locks the row, so that entries commit in the order of their numbers.
    if not _row(conversation).update(**changes):
        raise NotFound(_("There is no such conversation."))
    return {**frame, "seq": Entry.objects.create(conversation=conversation, frame=frame).pk}


def transcript(conversation: Conversation, after: int = 0) -> list[Frame]:
    latest = conversation.entries.filter(pk__gt=after).order_by("-pk")[:TRANSCRIPT_ENTRIES]
    return [{**frame, "seq": pk} for pk, frame in latest.values_list("pk", "frame")][::-1]


def last_turn(conversation: Conversation) -> int:
    return conversation.memories.aggregate(last=Max("turn"))["last"] or 0


def recall(conversation: Conversation) -> list[Message]:
    """The end of the model's history: all that it will be shown, however long the rest is."""
    recent = conversation.memories.filter(turn__gt=last_turn(conversation) - Limits().turns)
    return list(recent.order_by("turn", "pk").values_list("message", flat=True))


def remember(conversation: Conversation, turn: int, message: Message) -> None:
    Memory.objects.create(conversation=conversation, turn=turn, message=message)


def hold(conversation: Conversation, lease: uuid.UUID) -> bool:
    """Take or renew the right to run a turn. It lapses, so a crash cannot keep it."""
    now = timezone.now()
    free = _row(conversation).filter(Q(lease=None) | Q(lease=lease) | Q(lease_ends__lte=now))
    ends = now + timedelta(seconds=config().limits.lease_seconds)
    return bool(free.update(lease=lease, lease_ends=ends))


def release(conversation: Conversation, lease: uuid.UUID) -> None:
    _row(conversation).filter(lease=lease).update(lease=None)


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
    Spend.objects.filter(day__lt=_oldest_kept().date()).delete()
    return deleted


def _oldest_kept() -> datetime:
    return timezone.now() - timedelta(days=config().limits.keep_days)


def _row(conversation: Conversation) -> QuerySet[Conversation]:
    return Conversation.objects.filter(pk=conversation.pk)
