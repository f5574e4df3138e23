"""The person's side of a handoff: asking for staff, waiting, and going back to the clerk."""

from functools import partial

from django.core.cache import cache
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _

from chat import conversations
from chat.conversations import Frame, row
from chat.core import outcomes
from chat.core.errors import Refusal
from chat.handoff import emails
from chat.models import Conversation

Handler = Conversation.Handler

ATTENDED = "clerk:attended"


def is_attended() -> bool:
    """Whether someone who may answer has the inbox open."""
    return bool(cache.get(ATTENDED))


def ask_for_staff(request: HttpRequest, conversation: Conversation, summary: str) -> None:
    """Mark the conversation as waiting, and email the staff, unless that is done already."""
    now = timezone.now()
    with_clerk = row(conversation).filter(handler=Handler.CLERK)
    if with_clerk.update(
        handler=Handler.WAITING,
        handoff_summary=summary,
        unanswered_since=now,
        updated=now,
        title=conversation.title or _("Talk to a person"),
    ):
        conversation.handler = Handler.WAITING
        outcomes.note_handoff(conversation)
        # Also when the inbox is open: it may be open on a desk at which nobody sits.
        transaction.on_commit(partial(emails.tell_staff, request, conversation, summary))


def wrote(request: HttpRequest, conversation: Conversation, text: str) -> None:
    """The person has written to staff. If those have left, one email calls them back."""
    answered = row(conversation).filter(handler=Handler.STAFF, unanswered_since=None)
    if answered.update(unanswered_since=timezone.now()) and not is_attended():
        emails.tell_staff(request, conversation, text)


def leave_address(conversation: Conversation, address: str) -> None:
    """Keep where a guest wants the reply. An empty address takes it back."""
    if conversation.user_id is not None:
        raise Refusal(_("Replies go to your account's email address."))
    if address := address.strip():
        try:
            validate_email(address)
        except ValidationError:
            raise Refusal(_("That is not an email address. Please check it.")) from None
    row(conversation).update(email=address)


def saw(conversation: Conversation, seq: int) -> None:
    """Note that the transcript has been on the person's screen, up to this entry."""
    if conversation.entries.filter(pk=seq).exists():
        row(conversation).filter(seen__lt=seq).update(seen=seq)


@transaction.atomic
def hand_back(conversation: Conversation) -> Frame | None:
    conversation.handler = Handler.CLERK
    with_staff = row(conversation).exclude(handler=Handler.CLERK)
    if not with_staff.update(
        handler=Handler.CLERK, unanswered_since=None, answered_by=None, is_letter=False
    ):
        return None
    message = _("You are back with the assistant.")
    return conversations.record(conversation, {"type": "notice", "message": message})
