"""The page where a user approves or declines what their assistant asked for."""

import asyncio
from typing import Any
from uuid import UUID

from asgiref.sync import async_to_sync
from django.contrib import auth
from django.contrib.auth.views import redirect_to_login
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.clickjacking import xframe_options_deny
from django.views.decorators.csrf import csrf_protect
from django.views.decorators.http import require_http_methods
from pydantic import ValidationError

from agentcore.drf import Caller, IdentityChanged
from chat import conversations
from chat.conf import config
from chat.core import runtime
from chat.core.errors import NotFound, Refusal, SignInNeeded, TooFast
from chat.mcp import approval_requests, assistant
from chat.models import Approval, Conversation
from chat.turns import dispatch, frames

State = Approval.State


# The call runs on other threads, which a transaction of this request's would block.
@transaction.non_atomic_requests
@never_cache
@xframe_options_deny
@csrf_protect
@require_http_methods(["GET", "HEAD", "POST"])
def approval(request: HttpRequest, conversation_id: UUID) -> HttpResponse:
    # Not `request.user`, which a site's middleware may have taken from the assistant's token.
    user = auth.get_user(request) if hasattr(request, "session") else None
    if not (user and user.is_authenticated):
        return redirect_to_login(request.get_full_path(), config().sign_in_url)
    conversation = Conversation.objects.filter(
        pk=conversation_id, user=user, approval_request__isnull=False
    ).first()
    latest = conversation and approval_requests.latest(conversation)
    if not (conversation and latest):
        return render(request, "chat/mcp/missing.html", status=404)
    if request.method != "POST" and latest.state != State.RUNNING:
        return _show(request, conversation)
    try:
        verdict = _verdict(request) if request.method == "POST" else None
    except ValidationError:
        return HttpResponseBadRequest(_("Please use the page's own buttons."))
    try:
        async_to_sync(_take)(Caller.from_session(request), conversation, verdict)
    except (SignInNeeded, IdentityChanged):
        return _show(request, conversation, _("The site's API did not accept your sign-in."), 403)
    except Refusal as refusal:
        # A second click, or a card that has been replaced: the page says how things stand.
        if type(refusal) is not Refusal:
            status = {NotFound: 404, TooFast: 429}.get(type(refusal), 409)
            return _show(request, conversation, str(refusal), status)
    return redirect(request.path) if verdict else _show(request, conversation)


def _verdict(request: HttpRequest) -> frames.Verdict:
    kind = {"approve": "approve", "decline": "reject"}.get(request.POST.get("verdict", ""))
    return frames.Verdict.model_validate({"type": kind, "id": request.POST.get("card")})


async def _take(caller: Caller, conversation: Conversation, verdict: frames.Verdict | None) -> None:
    """With no verdict, this waits for an approved call to end, or ends one that a crash left."""
    owner = await runtime.records.run(assistant.identify, caller)
    # Closing the tab must not cut the call off from its record.
    await asyncio.shield(dispatch.take(owner.session(conversation), verdict, asyncio.Event()))


def _show(
    request: HttpRequest, conversation: Conversation, refusal: str = "", status: int = 200
) -> HttpResponse:
    latest = approval_requests.latest(conversation)
    assert latest
    tool = runtime.site().toolbox.get(latest.tool)
    context: dict[str, Any] = {
        "approval": latest,
        "waiting": latest.state == State.WAITING,
        "title": tool.title if tool else latest.tool,
        "approve": (tool and tool.hints.get("approve")) or _("Approve"),
        "refusal": refusal,
    }
    # What has been said since the last card was settled is why this one is here, or how it ended.
    for frame in conversations.transcript(conversation):
        if frame["type"] == "notice":
            context["notice"] = frame["message"]
        elif frame["type"] == "settled":
            context.pop("notice", None)
        elif frame["type"] == "approval":
            context["card"] = latest.html
        elif frame["type"] == "tool_result":
            context["card"] = frame["html"]
    return render(request, "chat/mcp/approval.html", context, status=status)
