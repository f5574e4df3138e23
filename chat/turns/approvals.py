"""Approvals as they are stored. Each change of state happens once, however many ask for it."""

import uuid
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from agentcore import Arguments, Result, Tool
from chat import conversations
from chat.conf import config
from chat.conversations import Frame
from chat.core import runtime, secrets
from chat.core.errors import NotFound
from chat.display import cards
from chat.display.references import Known
from chat.models import Approval, Conversation

State = Approval.State


def draft(
    conversation: Conversation,
    tool: Tool,
    arguments: Arguments,
    preview: Result | None,
    known: Known,
    call_id: str,
    host: str,
) -> Approval:
    """A call with the card that shows it, not yet stored."""
    approval = Approval(
        conversation=conversation,
        tool=tool.name,
        arguments=arguments,
        call_id=call_id,
        etag=preview.headers.get("etag", "") if preview else "",
        expires=timezone.now() + timedelta(seconds=config().limits.approval_seconds),
    )
    html = cards.approval(approval, tool, shown_arguments(approval), preview, known, host)
    approval.html = secrets.hidden(html)
    return approval


@transaction.atomic
def propose(approval: Approval, title: str, turn: uuid.UUID) -> Frame:
    """Store a draft, and give the frame that asks."""
    approval.save(force_insert=True)
    frame = {**asking(approval), "title": title, "turn": str(turn)}
    return conversations.record(approval.conversation, frame)


def asking(approval: Approval) -> Frame:
    return {
        "type": "approval",
        "id": str(approval.pk),
        "tool": approval.tool,
        "arguments": shown_arguments(approval),
        "html": approval.html,
    }


def shown_arguments(approval: Approval) -> Arguments:
    """Without the secrets that were typed into a form. What the model wrote must be seen whole."""
    tool = None if approval.call_id else runtime.site().toolbox.get(approval.tool)
    arguments: Arguments = approval.arguments
    return tool.hide_secrets(arguments) if tool else arguments


def find(conversation: Conversation, approval_id: str) -> Approval:
    try:
        return conversation.approvals.get(pk=approval_id)
    except (Approval.DoesNotExist, ValidationError):
        raise NotFound(_("There is no such approval in this conversation.")) from None


def unsettled(conversation: Conversation) -> list[Approval]:
    return list(conversation.approvals.filter(state__in=Approval.UNSETTLED).order_by("created"))


def claim(approval: Approval) -> bool:
    """Win the right to make the call."""
    waiting = Approval.objects.filter(pk=approval.pk, state=State.WAITING)
    claimed = bool(waiting.filter(expires__gt=timezone.now()).update(state=State.RUNNING))
    if claimed:
        approval.state = State.RUNNING
    return claimed


@transaction.atomic
def close(approval: Approval, state: Approval.State) -> Frame | None:
    """End an approval, and give the frame that says so, unless someone else got there first."""
    unchanged = Approval.objects.filter(pk=approval.pk, state=approval.state)
    if not unchanged.update(state=state, arguments=secrets.hidden(shown_arguments(approval))):
        return None
    approval.state = state
    frame = {"type": "settled", "id": str(approval.pk), "state": state.value}
    return conversations.record(approval.conversation, {**frame, "label": str(state.label)})
