"""What an assistant's program calls. None of it reads a cookie, so any web page may."""

import json
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any
from urllib.parse import urlencode

from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods
from oauthlib.oauth2 import OAuth2Error

from shop.assistants import addresses, clients
from shop.assistants.models import OFFLINE, READ, WRITE
from shop.assistants.server import server
from shop.core.errors import Invalid, ShopError
from shop.storefront import layout

View = Callable[[HttpRequest], HttpResponse]

GRANTS = ["authorization_code", "refresh_token"]
_CORS = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Headers": "Authorization, Content-Type, *",
    "Access-Control-Max-Age": "3600",
}


def _open_to_all(*methods: str) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @csrf_exempt
        @never_cache
        @sensitive_post_parameters()
        @require_http_methods([*methods, "OPTIONS"])
        @wraps(view)
        def answer(request: HttpRequest) -> HttpResponse:
            try:
                response = HttpResponse() if request.method == "OPTIONS" else view(request)
            except ShopError as refusal:
                fault = {"error": refusal.code, "error_description": refusal.message}
                response = JsonResponse(fault, status=refusal.status)
            except OAuth2Error as error:
                response = _reply(error.headers, error.json, error.status_code)
            for name, value in _CORS.items():
                response[name] = value
            return response

        return answer

    return decorate


@_open_to_all("GET", "HEAD")
def protected_resource(request: HttpRequest) -> HttpResponse:
    """RFC 9728."""
    return JsonResponse(
        {
            "resource": addresses.audience(request),
            "resource_name": layout.current().shop.name,
            "authorization_servers": [addresses.issuer(request)],
            "scopes_supported": [READ, WRITE],
            "bearer_methods_supported": ["header"],
        }
    )


@_open_to_all("GET", "HEAD")
def authorization_server(request: HttpRequest) -> HttpResponse:
    """RFC 8414."""
    issuer = addresses.issuer(request)
    return JsonResponse(
        {
            "issuer": issuer,
            "authorization_endpoint": issuer + reverse("oauth_authorize"),
            "token_endpoint": issuer + reverse("oauth_token"),
            "revocation_endpoint": issuer + reverse("oauth_revoke"),
            "registration_endpoint": issuer + reverse("oauth_register"),
            "scopes_supported": [READ, WRITE, OFFLINE],
            "response_types_supported": ["code"],
            "response_modes_supported": ["query"],
            "grant_types_supported": GRANTS,
            "code_challenge_methods_supported": ["S256"],
            "token_endpoint_auth_methods_supported": clients.METHODS,
            "revocation_endpoint_auth_methods_supported": clients.METHODS,
            "client_id_metadata_document_supported": True,
            "authorization_response_iss_parameter_supported": True,
        }
    )


@_open_to_all("POST")
def register(request: HttpRequest) -> HttpResponse:
    """RFC 7591. The library's own refuses a client that lists a grant more than it will use."""
    clients.REGISTRATIONS.spend(request.META.get("REMOTE_ADDR", ""))
    if len(request.body) > clients.MOST_BYTES:
        raise Invalid("invalid_client_metadata", f"Send at most {clients.MOST_BYTES} bytes.")
    try:
        given = json.loads(request.body)
    except (ValueError, RecursionError):
        given = None
    metadata = clients.read(given, default_method="client_secret_basic")
    client, secret = clients.register(metadata)
    registered = {
        "client_id": client.client_id,
        "client_id_issued_at": int(client.created.timestamp()),
        "client_name": metadata.name,
        "redirect_uris": metadata.returns,
        "grant_types": GRANTS,
        "response_types": ["code"],
        "token_endpoint_auth_method": metadata.method,
    }
    if secret:
        registered |= {"client_secret": secret, "client_secret_expires_at": 0}
    return JsonResponse(registered, status=201)


@_open_to_all("POST")
def token(request: HttpRequest) -> HttpResponse:
    if request.POST.get("grant_type") not in GRANTS:
        raise Invalid("unsupported_grant_type", f"Send a form, with {' or '.join(GRANTS)}.")
    # It is not passed on: a token is for what its grant was for.
    if not all(addresses.is_own(request, each) for each in request.POST.getlist("resource")):
        raise Invalid("invalid_target", f"The resource is {addresses.audience(request)}.")
    names = ("grant_type", "code", "code_verifier", "redirect_uri", "refresh_token", "scope")
    return _ask(server().create_token_response, request, names)


@_open_to_all("POST")
def revoke(request: HttpRequest) -> HttpResponse:
    """RFC 7009."""
    return _ask(server().create_revocation_response, request, ("token", "token_type_hint"))


def _ask(endpoint: Callable[..., Any], request: HttpRequest, names: Sequence[str]) -> HttpResponse:
    given = {name: request.POST.get(name, "") for name in ("client_id", "client_secret", *names)}
    if not all(value.isprintable() for value in given.values()):
        raise Invalid("invalid_request", "A parameter holds a control character.")
    body = urlencode({name: value for name, value in given.items() if value})
    headers = {
        "Content-Type": "application/x-www-form-urlencoded",
        "HTTP_AUTHORIZATION": request.headers.get("Authorization", ""),
    }
    with transaction.atomic():
        return _reply(*endpoint(request.path, "POST", body, headers))


def _reply(headers: dict[str, str], body: str, status: int) -> HttpResponse:
    return HttpResponse(body, status=status, headers={"Content-Type": "application/json"} | headers)
