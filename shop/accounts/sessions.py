"""Django's sessions and allauth's sign-in, with the two reads of every request precompiled.

Neither read is cached, so signing out or closing an account holds from the next request on.
"""

from datetime import datetime
from typing import Any

from allauth.account.auth_backends import AuthenticationBackend
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

import precompiled
from shop.accounts import emails
from shop.accounts.models import User


class SessionStore(db.SessionStore):
    def _get_session_from_db(self) -> Session | None:
        if not (found := _unexpired(self.session_key, timezone.now())):
            # Otherwise a visitor could choose the key under which their session is saved.
            self._session_key = None
        return next(iter(found), None)


class Backend(AuthenticationBackend):
    def authenticate(self, request: HttpRequest | None, **credentials: Any) -> User | None:
        """allauth would also take an extra address that was never verified."""
        user: User | None = super().authenticate(request, **credentials)
        typed = credentials.get("email") or credentials.get("username", "")
        return user if user and emails.belongs_to(user, typed) else None

    def get_user(self, user_id: int) -> User | None:
        return next(filter(self.user_can_authenticate, _users(user_id)), None)


@precompiled.select
def _unexpired(key: str | None, now: datetime) -> QuerySet[Session]:
    return Session.objects.filter(session_key=key, expire_date__gt=now)


@precompiled.select
def _users(pk: int) -> QuerySet[User]:
    return User.objects.filter(pk=pk)
