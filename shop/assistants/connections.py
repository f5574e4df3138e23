"""The assistants that a customer has allowed, and how that ends."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Count, Max, Q
from django.http import HttpRequest
from django.utils import timezone
from oauth2_provider.models import clear_expired

from shop.accounts.models import User
from shop.assistants import addresses, clients
from shop.assistants.models import WRITE, AccessToken, Client, Grant, RefreshToken, digest

#: What an assistant's access token starts with, and an API token does not.
PREFIX = "mcp_"


@dataclass(frozen=True)
class Connection:
    client: int
    name: str
    #: Where it can be sent a token. Empty stands for the customer's own computer.
    hosts: list[str]
    read_only: bool
    #: To the hour, since that is how often it needs a new token.
    last_used: datetime


def of(user: User) -> list[Connection]:
    allowed = (
        Client.objects.filter(accesstoken__user=user, accesstoken__refresh_token__isnull=False)
        .annotate(
            last_used=Max("accesstoken__created"),
            writers=Count("pk", filter=Q(accesstoken__scope__contains=WRITE)),
        )
        .order_by("-last_used")
    )
    return [
        Connection(
            client.pk,
            client.name,
            sorted({addresses.host_of(uri) for uri in client.redirect_uris.split()}),
            not client.writers,
            client.last_used,
        )
        for client in allowed
    ]


def find(secret: str, request: HttpRequest) -> AccessToken | None:
    """The token, with its user, if it is still good and was issued for this host."""
    good = AccessToken.objects.filter(expires__gt=timezone.now(), user__is_active=True)
    token: AccessToken | None = (
        good.select_related("user").filter(token_checksum=digest(secret)).first()
    )
    is_for_here = token and token.resource and token.allows_audience(addresses.audience(request))
    return token if is_for_here else None


def lock(users: Iterable[Any]) -> bool:
    """Let no token be issued while a customer's are ended. False if there is no such customer."""
    locked = User.objects.select_for_update(no_key=True).filter(pk__in=users)
    return any(locked.values_list("is_active", flat=True))


@transaction.atomic
def end(user: User, client: int | None = None) -> None:
    """Disconnect one of a customer's assistants, or all."""
    lock([user.pk])
    for model in (Grant, RefreshToken, AccessToken):
        rows = model.objects.filter(user=user)
        (rows if client is None else rows.filter(application=client)).delete()


def forget_old() -> None:
    clear_expired()
    clients.forget_unused()
