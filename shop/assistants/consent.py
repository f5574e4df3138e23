"""An assistant's request to act for a customer, and the address that takes the answer back."""

import re
from dataclasses import dataclass
from urllib.parse import urlencode

from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _
from oauthlib.common import add_params_to_uri
from oauthlib.oauth2 import FatalClientError, OAuth2Error

from shop.accounts.models import User
from shop.assistants import addresses
from shop.assistants.models import OFFLINE, READ, WRITE, Client
from shop.assistants.server import server
from shop.core.errors import Invalid
from shop.core.rates import RateLimit

CONSENTS = RateLimit("assistant-consents", 60)

_PASSED_ON = (
    "client_id",
    "redirect_uri",
    "response_type",
    "state",
    "code_challenge",
    "code_challenge_method",
)
_S256 = re.compile(r"[A-Za-z0-9_-]{43}")


@dataclass(frozen=True)
class Asked:
    request: HttpRequest
    client: Client
    returns_to: str
    #: An error code and its words, if the request cannot be allowed.
    fault: tuple[str, str] | None

    @property
    def host(self) -> str:
        return addresses.host_of(self.returns_to)

    @property
    def scopes(self) -> list[str]:
        """Clients send scopes of their own habit. One that names none of ours asks for all."""
        named = self.request.GET.get("scope", "").split()
        writes = WRITE in named or READ not in named
        return [READ, *[WRITE] * writes, *[OFFLINE] * (OFFLINE in named)]

    def allow(self, user: User, *, read_only: bool) -> str:
        assert not self.fault
        CONSENTS.spend(str(user.pk))
        with transaction.atomic():
            Client.objects.filter(pk=self.client.pk).update(last_allowed=timezone.now())
            headers, _body, _status = server().create_authorization_response(
                # Not the consent page's path, so that no document is fetched in the transaction.
                f"/?{_query(self.request)}",
                scopes=[each for each in self.scopes if not (read_only and each == WRITE)],
                credentials={"user": user, "resource": [addresses.audience(self.request)]},
            )
        return self._signed(headers["Location"], {})

    def refusal(self) -> str:
        code, words = self.fault or ("access_denied", "The customer declined.")
        state = self.request.GET.get("state", "")
        answer = {"error": code, "error_description": words, "state": state}
        return self._signed(self.returns_to, answer)

    def _signed(self, uri: str, answer: dict[str, str]) -> str:
        """With the shop's name on it (RFC 9207), so that no other server can pass for this one."""
        answer["iss"] = addresses.issuer(self.request)
        return str(add_params_to_uri(uri, [pair for pair in answer.items() if pair[1]]))


def read(request: HttpRequest, user: User) -> Asked:
    """Raises `Invalid` if there is no telling who asks, and so nowhere to send an answer."""
    unknown = Invalid(
        "invalid_client",
        _("We don’t recognise that assistant. Remove this shop from it, and add it again."),
    )
    client_id, fault = request.GET.get("client_id", ""), _own_fault(request)
    if not client_id.isprintable():
        raise unknown
    try:
        _scopes, found = server().validate_authorization_request(
            f"{request.path}?{_query(request)}", headers={"Customer": str(user.pk)}
        )
        returns_to = found["redirect_uri"]
    except FatalClientError:
        raise unknown from None
    except OAuth2Error as error:
        returns_to, fault = error.redirect_uri, (error.error, error.description)
    return Asked(request, Client.objects.get(client_id=client_id), returns_to, fault)


def _own_fault(request: HttpRequest) -> tuple[str, str] | None:
    given = request.GET
    is_s256 = given.get("code_challenge_method") == "S256"
    if not (is_s256 and _S256.fullmatch(given.get("code_challenge", ""))):
        return "invalid_request", "Send a code_challenge, with the method S256."
    if not all(addresses.is_own(request, each) for each in given.getlist("resource")):
        return "invalid_target", f"The resource is {addresses.audience(request)}."
    return None


def _query(request: HttpRequest) -> str:
    return urlencode({name: request.GET[name] for name in _PASSED_ON if request.GET.get(name)})
