"""Handing a conversation to the site's staff, and back."""

import logging
from typing import Any

from django.contrib.auth import get_user_model
from django.core.mail import send_mail
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from chat import conversations
from chat.conf import config
from chat.conversations import Frame
from chat.errors import Refusal
from chat.models import Conversation

logger = logging.getLogger(__name__)

Handler = Conversation.Handler


def ask_for_staff(conversation: Conversation, summary: str, link: str) -> None:
    """Mark the conversation as waiting, and email the staff, unless that is done already."""
    with_clerk = _row(conversation).filter(handler=Handler.CLERK)
    if with_clerk.update(handler=Handler.WAITING, handoff_summary=summary, updated=timezone.now()):
        conversation.handler = Handler.WAITING
        transaction.on_commit(lambda: _email_staff(conversation, summary, link))


@transaction.atomic
def reply(conversation: Conversation, text: str) -> None:
    """Answer as staff. The model stays silent, and reads the answer if the chat comes back."""
    if not _row(conversation).exclude(handler=Handler.CLERK).update(handler=Handler.STAFF):
        raise Refusal(_("This conversation is with the clerk, so staff cannot write in it."))
    conversations.record(conversation, {"type": "staff", "text": text})
    conversations.remember(
        conversation,
        conversations.last_turn(conversation),
        {"role": "assistant", "text": f"(Written by a member of staff) {text}"},
    )


@transaction.atomic
def hand_back(conversation: Conversation) -> Frame | None:
    conversation.handler = Handler.CLERK
    if not _row(conversation).exclude(handler=Handler.CLERK).update(handler=Handler.CLERK):
        return None
    message = _("You are back with the assistant.")
    return conversations.record(conversation, {"type": "notice", "message": message})


def _email_staff(conversation: Conversation, summary: str, link: str) -> None:
    who = conversation.user.get_username() if conversation.user else _("A guest")
    body = _("%(who)s has asked for a person in the chat.") % {"who": who}
    try:
        send_mail(
            _("A chat is waiting for staff"),
            "\n\n".join(part for part in (body, link, summary) if part),
            None,
            _staff_emails(),
        )
    except Exception:
        # The request is stored, and shows in the admin all the same.
        logger.exception("Staff could not be emailed about a waiting chat.")


def _staff_emails() -> list[str]:
    if config().staff_emails:
        return list(config().staff_emails)
    users: Any = get_user_model()
    return [
        email
        for user in users._default_manager.filter(is_staff=True)
        if user.has_perm("chat.change_conversation")
        and (email := getattr(user, users.get_email_field_name(), ""))
    ]


def _row(conversation: Conversation) -> QuerySet[Conversation]:
    return Conversation.objects.filter(pk=conversation.pk)
