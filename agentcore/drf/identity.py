"""Who a request comes from, according to the site's own authenticators."""

import copy
import secrets
from collections.abc import Iterable

from django.http import HttpRequest
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import APIException
from rest_framework.request import Request
from rest_framework.settings import api_settings

from agentcore.errors import AgentError

_GUEST_KEY = "agentcore_guest"


class IdentityChanged(AgentError):
    """The caller's credentials no longer name the person that they named before."""

    def __init__(self) -> None:
        super().__init__("Not run: the user has signed in or out.")


def authenticated(
    request: HttpRequest, authenticators: Iterable[BaseAuthentication] | None = None
) -> Request:
    """The request as a DRF view would see it. Bad credentials raise `APIException`."""
    if authenticators is None:
        authenticators = [cls() for cls in api_settings.DEFAULT_AUTHENTICATION_CLASSES]
    # DRF writes the user back to the request that it wraps. On the original, a token's user
    # would then pass for a session's, and lose the token's restrictions.
    wrapped = Request(copy.copy(request), authenticators=list(authenticators))
    wrapped.user  # noqa: B018
    return wrapped


def guest_id(request: HttpRequest, *, create: bool = False) -> str:
    """A name for a visitor that, unlike the session's key, lasts through signing in."""
    session = getattr(request, "session", None)
    if session is None:
        return ""
    if create and _GUEST_KEY not in session:
        session[_GUEST_KEY] = secrets.token_hex(16)
    return str(session.get(_GUEST_KEY, ""))


def identity_of(request: Request) -> str:
    """`user:ID`, `guest:MARK`, or nothing for someone who cannot be told from others."""
    if request.user and request.user.is_authenticated:
        return f"user:{request.user.pk}"
    mark = guest_id(request)
    return f"guest:{mark}" if mark else ""


def require_identity(request: HttpRequest, identity: str) -> Request:
    """Authenticate the request, which must come from `identity`."""
    try:
        wrapped = authenticated(request)
    except APIException as error:
        raise IdentityChanged from error
    if identity_of(wrapped) != identity:
        raise IdentityChanged
    return wrapped
