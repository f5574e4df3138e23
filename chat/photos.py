"""Visitors' photos: uploaded over HTTP, and then sent with a message. docs/clerk/photos.md."""

import uuid
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from agentcore import data_url
from chat.conf import config
from chat.core.errors import NotFound, Refusal
from chat.models import Conversation, Photo

LARGE_SIDE, SMALL_SIDE = 2048, 1024
UNSENT_LASTS = timedelta(days=1)


def keep(conversation: Conversation, content: bytes) -> Photo:
    """Store an upload, as the site's `CLEAN_PHOTO` redraws it."""
    clean, most = import_string(config().clean_photo), config().limits.photos_per_conversation
    try:
        large = clean(content, LARGE_SIDE)
        small = clean(large, SMALL_SIDE)
    except ValidationError as fault:
        raise Refusal(" ".join(fault.messages)) from None
    with transaction.atomic():
        if not Conversation.lock(conversation.pk):
            raise NotFound(_("There is no such conversation."))
        if conversation.photos.count() >= most:
            raise Refusal(_("A conversation can have up to %d photos.") % most)
        return Photo.objects.create(conversation=conversation, small=small, large=large)


def describe(photo: Photo) -> dict[str, str]:
    return {"id": str(photo.pk), "url": photo.get_absolute_url()}


def send(conversation: Conversation, ids: Sequence[uuid.UUID]) -> dict[str, Any]:
    """Mark uploads as sent, and give what they add to the message's `said` frame."""
    if not (wanted := list(dict.fromkeys(ids))):
        return {}
    if conversation.photos.filter(pk__in=wanted).update(is_sent=True) != len(wanted):
        raise NotFound(_("That photo is no longer here. Please add it again."))
    return {"photos": [describe(Photo(pk=pk, conversation=conversation)) for pk in wanted]}


def sent_in(conversation: uuid.UUID) -> QuerySet[Photo]:
    return Photo.objects.filter(conversation=conversation, is_sent=True).order_by("created")


def latest(conversation: uuid.UUID, most: int) -> list[bytes]:
    """The photos of the last day, for a site that passes them on. Older ones had another topic."""
    recent = sent_in(conversation).filter(created__gt=timezone.now() - timedelta(days=1))
    return [bytes(each) for each in recent.reverse().values_list("large", flat=True)[:most]][::-1]


def for_model(conversation: Conversation, photo_id: str) -> str | None:
    small = sent_in(conversation.pk).filter(pk=photo_id).values_list("small", flat=True).first()
    return data_url(bytes(small)) if small else None


def forget_unsent() -> None:
    old = Photo.objects.filter(is_sent=False, created__lt=timezone.now() - UNSENT_LASTS)
    old.delete()
