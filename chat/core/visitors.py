"""Who is at the other end of a socket, and what they may do."""

import ipaddress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest
from django.utils import timezone, translation
from django.utils.crypto import salted_hmac
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _
from rest_framework.exceptions import APIException
from rest_framework.request import Request

from agentcore import Toolbox
from agentcore.drf import (
    Caller,
    IdentityChanged,
    authenticated,
    guest_id,
    require_identity,
    run_as_view,
)
from chat.conf import config
from chat.core import runtime
from chat.core.errors import Refusal, SignInNeeded

Standing = Literal["guest", "newcomer", "customer"]

# One IPv6 subscriber can change address at will within a /64, and may be given a whole /48.
SUBSCRIBER_BITS, NETWORK_BITS = 64, 48


@dataclass(frozen=True)
class Visitor:
    user: Any
    """None for a guest."""
    guest: str
    standing: Standing
    address: str
    """A keyed hash, so that no network address is stored."""
    host: str
    language: str
    read_only: bool = False
    """Their credentials may change nothing, so neither may the chat on their behalf."""
    over_mcp: bool = False
    """They have their assistant's requests in place of their chats, so no socket approves one."""
    network: str = ""
    """As `address`, and wider for IPv6."""

    @classmethod
    def of(cls, request: Request) -> "Visitor":
        user = request.user if request.user and request.user.is_authenticated else None
        return cls(
            user=user,
            guest="" if user else guest_id(request),
            standing=_standing(user),
            address=address_of(request),
            host=request.get_host(),
            language=translation.get_language() or settings.LANGUAGE_CODE,
            read_only=is_read_only(request),
            network=address_of(request, NETWORK_BITS),
        )

    @property
    def mark(self) -> str:
        """Tells a browser one person from the next, and not who they are."""
        who = f"user:{self.user.pk}" if self.user else f"guest:{self.guest}"
        return salted_hmac("chat.person", who, algorithm="sha256").hexdigest()[:20]

    @property
    def is_staff(self) -> bool:
        return bool(getattr(self.user, "is_staff", False))


def address_of(request: HttpRequest, bits: int = SUBSCRIBER_BITS) -> str:
    prefix = prefix_of(request.META.get("REMOTE_ADDR", ""), bits)
    return salted_hmac("chat.address", prefix, algorithm="sha1").hexdigest()[:20]


def prefix_of(address: str, bits: int = SUBSCRIBER_BITS) -> str:
    """An IPv4 address whole, or the first `bits` of an IPv6 one."""
    if ":" not in address:
        return address
    ip = ipaddress.IPv6Address(address.partition("%")[0])
    return str(ip.ipv4_mapped or ipaddress.IPv6Network((ip, bits), strict=False))


def is_read_only(request: Request) -> bool:
    return bool(config().is_read_only and import_string(config().is_read_only)(request))


def _standing(user: Any) -> Standing:
    if user is None:
        return "guest"
    clerk = config()
    if getattr(user, "is_staff", False):
        return "customer"
    if clerk.is_customer:
        return "customer" if import_string(clerk.is_customer)(user) else "newcomer"
    joined = getattr(user, "date_joined", None)
    known = joined and timezone.now() - joined >= timedelta(days=clerk.limits.newcomer_days)
    return "customer" if known else "newcomer"


def origin_is_trusted(caller: Caller, origin: str | None) -> bool:
    """A browser sends its cookies to any page that asks, and always says which page that is."""
    request = caller.request()
    try:
        own = f"{request.scheme}://{request.get_host()}"
    except DisallowedHost:
        return False
    if origin is None:
        return caller.has_token
    return origin in (own, *settings.CSRF_TRUSTED_ORIGINS, *config().origins)


def sign_in(caller: Caller, request: HttpRequest) -> Request:
    """Authenticate a new socket. A token that names nobody is refused, never taken for a guest."""
    try:
        signed = authenticated(request)
    except APIException as error:
        raise SignInNeeded(_("These credentials are not valid.")) from error
    if not (signed.user and signed.user.is_authenticated):
        if caller.has_token:
            raise SignInNeeded(_("These credentials are not valid."))
        if not hasattr(request, "session"):
            raise SignInNeeded(_("Please sign in to chat."))
    return signed


def require_staff(visitor: Visitor) -> None:
    if not visitor.is_staff:
        raise Refusal(_("Only staff can have a staff conversation."))


def require_write(visitor: Visitor) -> None:
    if visitor.read_only:
        raise Refusal(_("These credentials are read-only."))


def _confirm(caller: Caller, request: HttpRequest, for_staff: bool) -> None:
    assert caller.identity
    user = require_identity(request, caller.identity).user
    if for_staff and not getattr(user, "is_staff", False):
        raise IdentityChanged


def recheck(caller: Caller, *, for_staff: bool) -> None:
    """Raise `IdentityChanged` unless the caller is still who they were when they connected."""
    run_as_view(caller, lambda request: _confirm(caller, request, for_staff))


def tools_for(caller: Caller, *, for_staff: bool) -> Toolbox:
    """Recheck the caller, and give the tools of their kind of conversation that they may use."""
    site = runtime.site()
    of_this_kind = runtime.tools_of_kind(for_staff=for_staff)

    def permitted(request: HttpRequest) -> list[str]:
        _confirm(caller, request, for_staff)
        return site.permitted(request, of_this_kind)

    return site.toolbox.only(run_as_view(caller, permitted))
