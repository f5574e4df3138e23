"""Approval requests, each in a conversation of its own, and when a call is a repeat of one."""

import hashlib
import json
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from agentcore import Arguments, Tool
from chat import conversations
from chat.budgets import rates
from chat.conf import config
from chat.core.errors import NotFound, TooFast
from chat.core.visitors import Visitor
from chat.models import Approval, ApprovalRequest, Conversation

State = Approval.State

MOST_WAITING = 10


def find(visitor: Visitor, conversation_id: object) -> Conversation:
    try:
        return conversations.find(visitor, conversation_id)
    except NotFound:
        raise NotFound(_("There is no such approval.")) from None


def repeated(visitor: Visitor, tool: Tool, arguments: Arguments) -> Conversation | None:
    """The request of this same call, if it is unanswered or ended a short while ago."""
    now, most = timezone.now(), config().limits
    same = ApprovalRequest.objects.filter(fingerprint=_fingerprint(visitor, tool, arguments))
    long_ended = _ended(visitor).filter(
        conversation__updated__lt=now - timedelta(seconds=most.approval_seconds)
    )
    not_kept = Q(conversation__updated__lte=now - timedelta(days=most.keep_days))
    same.filter(Q(pk__in=long_ended) | not_kept).update(fingerprint=None)
    return Conversation.objects.filter(approval_request__in=same).first()


def begin(visitor: Visitor, tool: Tool, arguments: Arguments) -> Conversation:
    """Start a request. Of several workers that get the same call at once, all get the same one."""
    rates.count_conversation(visitor)
    waiting = Approval.objects.filter(
        conversation__in=conversations.owned_by(visitor),
        state=State.WAITING,
        expires__gt=timezone.now(),
    )
    if waiting.count() >= MOST_WAITING:
        message = _("%d approvals are waiting already. The user must answer some first.")
        raise TooFast(message % MOST_WAITING)
    fingerprint = _fingerprint(visitor, tool, arguments)
    try:
        with transaction.atomic():
            conversation = conversations.start(visitor)
            ApprovalRequest.objects.create(conversation=conversation, fingerprint=fingerprint)
    except IntegrityError:
        return Conversation.objects.get(approval_request__fingerprint=fingerprint)
    return conversation


def move_on(visitor: Visitor, only: Conversation | None = None) -> None:
    """From now on, the call of a request that has ended is a new one, and not a repeat."""
    ended = _ended(visitor)
    (ended.filter(conversation=only) if only else ended).update(fingerprint=None)


def latest(conversation: Conversation) -> Approval | None:
    return conversation.approvals.order_by("created").last()


def is_waiting(approval: Approval | None) -> bool:
    return bool(approval and approval.state == State.WAITING and approval.expires > timezone.now())


def _ended(visitor: Visitor) -> QuerySet[ApprovalRequest]:
    return (
        ApprovalRequest.objects.filter(conversation__user=visitor.user, fingerprint__isnull=False)
        .exclude(conversation__approvals=None)
        .exclude(conversation__approvals__state__in=Approval.UNSETTLED)
        # Between a card's end and the one that replaces it, only the lease shows it is alive.
        .exclude(conversation__lease__isnull=False, conversation__lease_ends__gt=timezone.now())
    )


def _fingerprint(visitor: Visitor, tool: Tool, arguments: Arguments) -> str:
    call = json.dumps([str(visitor.user.pk), tool.name, arguments], sort_keys=True)
    return hashlib.sha256(call.encode()).hexdigest()
