"""Staff's side of a handoff: who waits, and answering them."""

import time
from typing import Any, Literal

from asgiref.sync import async_to_sync
from django.core.cache import cache
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _

from chat import conversations
from chat.conf import config
from chat.conversations import Frame, row
from chat.core import broadcast
from chat.core.errors import Refusal
from chat.core.mail import email_of
from chat.handoff import emails, requests
from chat.models import Conversation

Handler = Conversation.Handler
Delivery = Literal["seen", "emailed", "kept"]

ATTENDED_SECONDS = 75
"""A browser wakes a tab in the background as seldom as once a minute."""
POLL_SECONDS = 0.1


def attend() -> None:
    cache.set(requests.ATTENDED, True, ATTENDED_SECONDS)


def may_read(user: Any) -> bool:
    either = ("chat.view_conversation", "chat.change_conversation")
    return getattr(user, "is_staff", False) and any(map(user.has_perm, either))


def readable_by(user: Any) -> QuerySet[Conversation]:
    """A colleague's staff chat holds what their permissions show, and not the reader's."""
    if not may_read(user):
        return Conversation.objects.none()
    everything = Conversation.objects.all()
    return everything if user.is_superuser else everything.filter(Q(for_staff=False) | Q(user=user))


def queue() -> QuerySet[Conversation]:
    """The conversations that staff hold: first those that wait, the longest wait first."""
    held = Conversation.objects.filter(handler__in=[Handler.WAITING, Handler.STAFF])
    return held.order_by(F("unanswered_since").asc(nulls_last=True), "-updated")


def unanswered() -> int:
    return queue().exclude(unanswered_since=None).count()


def reply(request: HttpRequest, conversation: Conversation, text: str) -> Delivery:
    """Answer as staff, and email the answer unless it is to a chat and soon seen there."""
    frame = _write(conversation, text, request.user)
    async_to_sync(broadcast.notify)(conversation)
    if not conversation.is_letter and _is_soon_seen(conversation, frame["seq"]):
        return "seen"
    address = reply_address(conversation)
    sent = address and emails.send_reply(request, conversation, address, frame["text"])
    return "emailed" if sent else "kept"


def hand_back(conversation: Conversation) -> bool:
    frame = requests.hand_back(conversation)
    async_to_sync(broadcast.notify)(conversation)
    return frame is not None


def reply_address(conversation: Conversation) -> str:
    return email_of(conversation.user) if conversation.user else conversation.email


@transaction.atomic
def _write(conversation: Conversation, text: str, by: Any) -> Frame:
    text, most = text.replace("\0", "").replace("\r\n", "\n"), config().limits.message_characters
    if len(text) > most:
        raise Refusal(_("That message is too long. Please keep it to %d characters.") % most)
    held = row(conversation).exclude(handler=Handler.CLERK)
    if not held.update(handler=Handler.STAFF, unanswered_since=None, answered_by=by):
        raise Refusal(_("This conversation is with the clerk, so staff cannot write in it."))
    # The model stays silent, and reads the answer if the chat comes back to it.
    conversations.remember(
        conversation,
        conversations.last_turn(conversation),
        {"role": "assistant", "text": f"(Written by a member of staff) {text}"},
    )
    return conversations.record(conversation, {"type": "staff", "text": text})


def _is_soon_seen(conversation: Conversation, seq: int) -> bool:
    # An open socket proves little: its tab may be hidden, or its network gone.
    deadline = time.monotonic() + config().limits.seen_seconds
    while not row(conversation).filter(seen__gte=seq).exists():
        if time.monotonic() >= deadline:
            return False
        time.sleep(POLL_SECONDS)
    return True
