"""The library's server, with only the code and refresh grants, and the shop's rules for them."""

import base64
import secrets
from datetime import timedelta
from functools import cache
from typing import Any
from urllib.parse import unquote_plus

from django.conf import settings
from django.utils import timezone
from oauth2_provider.oauth2_validators import OAuth2Validator
from oauthlib.common import Request
from oauthlib.oauth2 import WebApplicationServer

from shop.assistants import connections
from shop.assistants.models import Client, Grant, RefreshToken, digest
from shop.core.rates import RateLimit

#: A refresh token that comes again this soon is a client's own retry, and later a thief's copy.
RETRY = timedelta(minutes=1)
#: For each customer. Each is a row.
TOKENS = RateLimit("assistant-tokens", 300)


@cache
def server() -> WebApplicationServer:
    return WebApplicationServer(
        Validator(),
        token_generator=lambda request: connections.PREFIX + secrets.token_urlsafe(32),
        refresh_token_generator=lambda request: secrets.token_urlsafe(32),
        token_expires_in=settings.OAUTH2_PROVIDER["ACCESS_TOKEN_EXPIRE_SECONDS"],
    )


class Validator(OAuth2Validator):
    def authenticate_client(self, request: Request, *args: Any, **kwargs: Any) -> bool:
        client_id, secret = request.client_id or "", request.client_secret or ""
        scheme, _space, encoded = request.headers.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() == "basic":
            try:
                client_id, secret = map(unquote_plus, base64.b64decode(encoded).decode().split(":"))
            except ValueError:
                return False
        is_known = client_id.isprintable() and self.validate_client_id(client_id, request)
        return bool(is_known and request.client.accepts(secret))

    def validate_code(
        self, client_id: str, code: str, client: Client, request: Request, *args: Any, **kwargs: Any
    ) -> bool:
        if not connections.lock(Grant.objects.filter(code=code).values("user")):
            return False
        return bool(super().validate_code(client_id, code, client, request))

    def validate_refresh_token(
        self, refresh_token: str, client: Client, request: Request, *args: Any, **kwargs: Any
    ) -> bool:
        stored = RefreshToken.objects.filter(token_checksum=digest(refresh_token))
        if not connections.lock(stored.values("user")):
            return False
        if stored.filter(revoked__gt=timezone.now() - RETRY).exists():
            return False
        if not super().validate_refresh_token(refresh_token, client, request):
            return False
        # A client may ask for all that it first did, though the customer allowed less.
        allowed = self.get_original_scopes(refresh_token, request).split()
        request.scope = " ".join(each for each in allowed if each in (request.scope or "").split())
        return True

    def save_bearer_token(self, token: Any, request: Request, *args: Any, **kwargs: Any) -> None:
        TOKENS.spend(str(request.user.pk))
        super().save_bearer_token(token, request)
