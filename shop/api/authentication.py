"""`Authorization: Bearer TOKEN`."""

from typing import Any

from django.utils.translation import gettext as _
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request

from shop.accounts import tokens
from shop.accounts.models import ApiToken, User


class BearerToken(TokenAuthentication):
    keyword = "Bearer"

    def authenticate(self, request: Request) -> tuple[User, ApiToken] | None:
        """A read-only token is held to reading here, since a view can replace its permissions."""
        found = super().authenticate(request)
        view = (request.parser_context or {}).get("view")
        writes = view and getattr(view, "writes", request.method not in SAFE_METHODS)
        if found and found[1].read_only and writes:
            advice = _("This token is read-only. Use one that can make changes.")
            raise PermissionDenied(advice, "read_only_token")
        return found

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        if token := tokens.find(key):
            return token.user, token
        raise AuthenticationFailed(_("That token is wrong, expired or revoked. Make a new one."))


def is_read_only(request: Request) -> bool:
    return getattr(request.auth, "read_only", False)


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerToken
    match_subclasses = True
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
