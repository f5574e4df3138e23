"""Who may sign in. Stored sessions name `Backend` by its path, so moving it signs everyone out."""

from typing import Any

from allauth.account.auth_backends import AuthenticationBackend
from django.http import HttpRequest

from shop.accounts import emails
from shop.accounts.models import User


class Backend(AuthenticationBackend):
    def authenticate(self, request: HttpRequest | None, **credentials: Any) -> User | None:
        """allauth would also take an extra address that was never verified."""
        user: User | None = super().authenticate(request, **credentials)
        typed = credentials.get("email") or credentials.get("username", "")
        return user if user and emails.belongs_to(user, typed) else None
