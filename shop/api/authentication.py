"""`Authorization: Bearer TOKEN`."""

from typing import Any

from django.utils.translation import gettext as _
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from shop.accounts import tokens
from shop.accounts.models import ApiToken, User


class BearerToken(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        if token := tokens.find(key):
            return token.user, token
        raise AuthenticationFailed(_("That token is wrong, expired or revoked. Make a new one."))


def is_read_only(request: Request) -> bool:
    return isinstance(request.auth, ApiToken) and request.auth.read_only


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerToken
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
