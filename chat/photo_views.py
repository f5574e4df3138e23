"""Taking photos and files, and showing a photo to its owner and to staff who may read the chat."""

import uuid
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.defaultfilters import filesizeformat
from django.utils.cache import patch_vary_headers
from django.utils.translation import gettext as _
from django.views.decorators.cache import cache_control
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from agentcore.drf import Caller
from chat import conversations, photos
from chat.budgets import rates
from chat.conf import config
from chat.core import uploads, visitors
from chat.core.errors import NotFound, Refusal
from chat.core.visitors import Visitor
from chat.handoff import inbox
from chat.models import Conversation, Photo
from chat.turns import admission

View = Callable[..., HttpResponse]

STATUSES = {"sign_in": 401, "not_found": 404, "rate": 429}


def _beside_the_socket(view: View) -> View:
    """As at the handshake, the page's origin stands in for a CSRF token."""

    @wraps(view)
    def answer(request: HttpRequest, **path: Any) -> HttpResponse:
        try:
            response = HttpResponse() if request.method == "OPTIONS" else view(request, **path)
        except Refusal as refusal:
            response = JsonResponse(refusal.as_frame(), status=STATUSES.get(refusal.code, 400))
        patch_vary_headers(response, ["Origin", "Authorization", "Cookie"])
        if (origin := request.headers.get("Origin")) in config().origins:
            response["Access-Control-Allow-Origin"] = str(origin)
            response["Access-Control-Allow-Headers"] = "Authorization, Content-Type"
            response["Access-Control-Allow-Methods"] = "GET, POST, DELETE"
        return response

    uncached = cache_control(private=True, no_store=True)(answer)
    return login_not_required(csrf_exempt(transaction.non_atomic_requests(uncached)))


def _owner(
    request: HttpRequest, conversation_id: uuid.UUID
) -> tuple[Caller, Visitor, Conversation]:
    caller = Caller.from_session(request)
    scheme, _space, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == config().token_scheme.lower():
        caller.use_token(token, scheme)
    origin = request.headers.get("Origin")
    if request.method != "GET" and not visitors.origin_is_trusted(caller, origin):
        raise Refusal(_("This page may not use the chat."))
    visitor = admission.identify(caller, starting=False)
    conversation = conversations.find(visitor, conversation_id)
    if conversation.for_staff:
        visitors.require_staff(visitor)
    return caller, visitor, conversation


@_beside_the_socket
@require_http_methods(["POST"])
def upload(request: HttpRequest, conversation_id: uuid.UUID) -> HttpResponse:
    """The request's body is the file."""
    if not config().clean_photo:
        raise NotFound(_("This chat does not take photos."))
    _caller, visitor, conversation = _owner(request, conversation_id)
    rates.count_photo(visitor)
    most = config().limits.photo_bytes
    if len(content := request.read(most + 1)) > most:
        raise Refusal(_("That photo is too large. It can have up to %s.") % filesizeformat(most))
    return JsonResponse(photos.describe(photos.keep(conversation, content)), status=201)


@_beside_the_socket
@require_http_methods(["POST"])
def upload_file(request: HttpRequest, conversation_id: uuid.UUID) -> HttpResponse:
    """The request's body is a file for a form, and `?name=` its name."""
    caller, visitor, conversation = _owner(request, conversation_id)
    if not any(map(uploads.taken_by, visitors.tools_for(caller, for_staff=conversation.for_staff))):
        raise NotFound(_("This chat does not take files."))
    rates.count_photo(visitor)
    most = config().limits.file_bytes
    if len(content := request.read(most + 1)) > most:
        raise Refusal(_("That file is too large. It can have up to %s.") % filesizeformat(most))
    name, kind = request.GET.get("name", ""), request.content_type or ""
    return JsonResponse({"handle": uploads.keep(conversation, name, kind, content)}, status=201)


@_beside_the_socket
@require_http_methods(["GET", "DELETE"])
def photo(request: HttpRequest, conversation_id: uuid.UUID, photo_id: uuid.UUID) -> HttpResponse:
    named = Photo.objects.filter(pk=photo_id, conversation=conversation_id)
    if request.method == "DELETE":
        _owner(request, conversation_id)
        named.filter(is_sent=False).delete()
        return HttpResponse(status=204)
    readable = inbox.readable_by(getattr(request, "user", None))
    if not named.filter(is_sent=True, conversation__in=readable).exists():
        _owner(request, conversation_id)
    content = named.values_list("large" if "large" in request.GET else "small", flat=True).first()
    if content is None:
        raise NotFound(_("There is no such photo."))
    headers = {"Cross-Origin-Resource-Policy": "same-origin", "X-Content-Type-Options": "nosniff"}
    return HttpResponse(bytes(content), "image/jpeg", headers=headers)
