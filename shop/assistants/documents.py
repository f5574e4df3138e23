"""Assistants whose id is the address of a document about them. The library stores the result."""

import json
from typing import Any
from urllib.parse import urlsplit

from django.urls import reverse
from oauth2_provider.cimd import CIMDError
from oauthlib.common import Request

from shop.assistants import addresses, clients
from shop.core.errors import ShopError
from shop.core.outbound import sending
from shop.core.rates import RateLimit

SECONDS = 5
FRESH_SECONDS = 3600
FETCHES = RateLimit("assistant-documents", 60)


class OnlyForTheConsentPage:
    """So only someone who is signed in makes the shop call out, and never in a transaction."""

    def has_permission(self, request: Request, client_id: str) -> bool:
        asks_consent = urlsplit(request.uri).path == reverse("oauth_authorize")
        return asks_consent and FETCHES.allows(request.headers["Customer"])


class Fetcher:
    def fetch(self, client_id: str) -> tuple[dict[str, Any], int]:
        if not addresses.is_document(client_id):
            raise CIMDError("It is not a plain https address with a path.")
        accept = {"Accept": "application/json"}
        try:
            reply = sending.send(sending.Request(client_id, accept, SECONDS, clients.MOST_BYTES))
            if reply.status != 200 or reply.is_cut:
                raise CIMDError(f"It is too large, or its status is wrong: {reply.status}.")
            given = json.loads(reply.body)
            metadata = clients.read(given, default_method="none")
        except (ShopError, ValueError, RecursionError) as fault:
            raise CIMDError(str(fault)) from None
        clients.make_room()
        # As it stands, the library would refuse both ChatGPT's document and Claude's.
        return given | {
            "client_name": metadata.name,
            "redirect_uris": metadata.returns,
            "token_endpoint_auth_method": metadata.method,
            "grant_types": ["authorization_code"],
        }, FRESH_SECONDS
