"""API tokens."""

import secrets
from datetime import timedelta
from hashlib import sha256

from django.utils import timezone
from django.utils.translation import gettext as _

from shop.accounts.models import ApiToken, User
from shop.core.errors import ShopError

LIFETIME = timedelta(days=90)
MAX_TOKENS = 1000


def issue(user: User, name: str, lifetime: timedelta = LIFETIME, *, read_only: bool = False) -> str:
    """Make a token. It cannot be read again."""
    user.tokens.filter(expires__lte=timezone.now()).delete()
    if user.tokens.count() >= MAX_TOKENS:
        raise ShopError("too_many_tokens", _("That is too many tokens. Revoke one first."))
    secret = f"shop_{secrets.token_urlsafe(32)}"
    expires = timezone.now() + lifetime
    user.tokens.create(name=name, digest=_digest(secret), expires=expires, read_only=read_only)
    return secret


def find(secret: str) -> ApiToken | None:
    """The token, with its user, if it is still good."""
    good = ApiToken.objects.filter(expires__gt=timezone.now(), user__is_active=True)
    return good.select_related("user").filter(digest=_digest(secret)).first()


def _digest(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()
