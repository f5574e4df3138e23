"""What an assistant says of itself (RFC 7591), and how long that is kept."""

import secrets
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.text import Truncator

from shop.assistants import addresses
from shop.assistants.models import Client, digest
from shop.core.errors import Invalid
from shop.core.rates import RateLimit

MOST_BYTES = 16 * 1024
MOST_RETURNS = 20
NAME_LENGTH = 60
METHODS = ("none", "client_secret_basic", "client_secret_post")

REGISTRATIONS = RateLimit("assistant-registrations", 60)
#: Of those that no customer has allowed. The oldest make room, so a flood locks nobody out.
MOST_UNUSED = 5_000
UNUSED_KEPT = timedelta(days=7)
#: An assistant keeps its id after a customer disconnects it, and comes back with the same.
IDLE_KEPT = timedelta(days=365)


@dataclass(frozen=True)
class Metadata:
    name: str
    returns: list[str]
    method: str


def read(given: object, default_method: str) -> Metadata:
    """Clients list all that they can do, so what the shop does not offer is left out."""
    if not isinstance(given, dict):
        raise _unfit("Send a JSON object.")
    returns = [uri for uri in _texts(given, "redirect_uris") if addresses.is_safe_return(uri)]
    if not 0 < len(returns) <= MOST_RETURNS:
        message = f"Give 1 to {MOST_RETURNS} redirect_uris: https, or http on localhost."
        raise Invalid("invalid_redirect_uri", message)
    if "authorization_code" not in (_texts(given, "grant_types") or ["authorization_code"]):
        raise _unfit("grant_types must include authorization_code.")
    # ChatGPT prefers `private_key_jwt`, and lists `none` among its others.
    preferred = given.get("token_endpoint_auth_method") or default_method
    offered = [preferred, *_texts(given, "token_endpoint_auth_methods_supported")]
    method = next((each for each in offered if each in METHODS), None)
    if method is None:
        raise _unfit(f"token_endpoint_auth_method must be one of {', '.join(METHODS)}.")
    name = given.get("client_name") or ""
    if not isinstance(name, str):
        raise _unfit("client_name must be a string.")
    visible = "".join(letter for letter in " ".join(name.split()) if letter.isprintable())
    return Metadata(Truncator(visible).chars(NAME_LENGTH)[:NAME_LENGTH], returns, method)


@transaction.atomic
def register(metadata: Metadata) -> tuple[Client, str]:
    """The new client, and its secret if it asked for one. That cannot be read again."""
    secret = "" if metadata.method == "none" else secrets.token_urlsafe(32)
    client = Client.objects.create(
        name=metadata.name,
        redirect_uris=" ".join(metadata.returns),
        client_type=Client.CLIENT_CONFIDENTIAL if secret else Client.CLIENT_PUBLIC,
        client_secret=secret and digest(secret),
        authorization_grant_type=Client.GRANT_AUTHORIZATION_CODE,
        registration_source=Client.RegistrationSource.DCR,
    )
    make_room()
    return client, secret


def make_room() -> None:
    unused = Client.objects.filter(last_allowed=None)
    if surplus := list(unused.order_by("-pk").values_list("pk", flat=True)[MOST_UNUSED:]):
        unused.filter(pk__in=surplus).delete()


def forget_unused() -> None:
    now = timezone.now()
    Client.objects.filter(last_allowed=None, updated__lt=now - UNUSED_KEPT).delete()
    Client.objects.filter(last_allowed__lt=now - IDLE_KEPT, refreshtoken=None).delete()


def _texts(given: dict[str, Any], name: str) -> list[str]:
    value = given.get(name) or []
    if not (isinstance(value, list) and all(isinstance(each, str) for each in value)):
        raise _unfit(f"{name} must be a list of strings.")
    return value


def _unfit(message: str) -> Invalid:
    return Invalid("invalid_client_metadata", message)
