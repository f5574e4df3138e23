"""`Authorization: Bearer TOKEN`, where the token may be an assistant's."""

from typing import Any

from django.utils.translation import gettext as _
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from chat.core.over_mcp import is_over_mcp
from shop.accounts.models import User
from shop.api.authentication import BearerToken
from shop.api.permissions import STAFF_PATH
from shop.assistants import connections


class BearerOrAssistantToken(BearerToken):
    """An assistant's token is good only in the calls that `/mcp` makes, which wait for approval."""

    def authenticate(self, request: Request) -> tuple[User, Any] | None:
        self.request = request
        return super().authenticate(request)

    def authenticate_credentials(self, key: str) -> tuple[User, Any]:
        if not key.startswith(connections.PREFIX):
            return super().authenticate_credentials(key)
        if not is_over_mcp(self.request) or self.request.path_info.startswith(STAFF_PATH):
            raise AuthenticationFailed(_("An assistant's token works only at /mcp."))
        if (token := connections.find(key, self.request)) and token.user:
            return token.user, token
        raise AuthenticationFailed(_("That token is wrong, expired or revoked. Make a new one."))
