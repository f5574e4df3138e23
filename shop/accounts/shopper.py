"""Whoever is shopping: a customer with an account, or a guest with a session."""

import secrets
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.signals import user_logged_in
from django.dispatch import Signal, receiver
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from shop.accounts.models import User
from shop.core.rates import subscriber

SESSION_KEY = "shop_guest"
#: In the session: the day of the guest's latest visit.
LAST_VISIT = "shop_guest_visit"

#: Sent with `guest` and `customer`, both shoppers, and the `request`.
guest_signed_in = Signal()


@dataclass(frozen=True)
class Shopper:
    user: User | None = None
    guest: str = ""
    #: The network address that the request came from.
    client: str = ""

    @classmethod
    def of(cls, request: HttpRequest, *, remember: bool = False) -> "Shopper":
        """The shopper behind a request. A guest gets a session only when asked to be remembered."""
        client = request.META.get("REMOTE_ADDR", "")
        if isinstance(request.user, User):
            return cls(request.user, client=client)
        if remember and SESSION_KEY not in request.session:
            request.session[SESSION_KEY] = secrets.token_urlsafe(16)
        guest, today = request.session.get(SESSION_KEY, ""), timezone.now().date().isoformat()
        # Only a change renews a session, and a guest cannot sign in to get their cart back.
        if guest and request.session.get(LAST_VISIT) != today:
            request.session[LAST_VISIT] = today
        return cls(None, guest, client)

    @property
    def key(self) -> str:
        """Marks the rows that are this shopper's. Empty for a guest who has left no trace."""
        return f"user:{self.user.pk}" if self.user else self.guest and f"guest:{self.guest}"

    @property
    def network(self) -> str:
        """What a new session or account does not change. A keyed hash, so it can be stored."""
        return self.client and salted_hmac("shop.network", subscriber(self.client)).hexdigest()[:20]

    @property
    def origin(self) -> str:
        """Whom rate limits count against. A guest can shed a session, but not an address."""
        return self.key if self.user else f"client:{self.network}"


@receiver(user_logged_in)
def hand_over(request: HttpRequest, user: User, **_: Any) -> None:
    # The key stays, unused, for whoever else asks at sign-in what the guest had.
    if guest := request.session.get(SESSION_KEY):
        guest_signed_in.send(
            Shopper, guest=Shopper(guest=guest), customer=Shopper(user), request=request
        )
