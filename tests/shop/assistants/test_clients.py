"""How an assistant finds the shop's OAuth, and says who it is."""

import json
from datetime import timedelta
from urllib.parse import urlsplit

import httpx2
import pytest
import time_machine
from django.contrib import admin
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from shop.assistants import addresses, clients, connections
from shop.assistants.models import Client
from shop.core.errors import Invalid
from shop.core.outbound import sending
from tests.loopback import Loopback
from tests.shop.assistants.program import RETURN, Program, register, works


def test_the_metadata_offers_only_what_is_safe_and_any_page_may_read_it(client):
    for path in ("", "/mcp"):
        resource = client.get(f"/.well-known/oauth-protected-resource{path}").json()
        assert resource["resource"] == "http://testserver/mcp"
    server = client.get("/.well-known/oauth-authorization-server")
    about = server.json()
    assert [about["issuer"]] == resource["authorization_servers"]
    assert about["code_challenge_methods_supported"] == ["S256"]
    assert about["grant_types_supported"] == ["authorization_code", "refresh_token"]
    assert "none" in about["token_endpoint_auth_methods_supported"]
    posted_to = [about[f"{name}_endpoint"] for name in ("token", "registration", "revocation")]
    for reply in (server, *map(client.options, posted_to), *map(client.post, posted_to)):
        assert reply["Access-Control-Allow-Origin"] == "*"
    assert "Access-Control-Allow-Origin" not in client.get(about["authorization_endpoint"])


def test_the_admin_has_none_of_the_librarys_pages():
    assert not admin.site.is_registered(Client)


def test_what_the_shop_does_not_offer_is_left_out_of_a_registration():
    reply = register(
        client_name="Co\u202ede\n" + "x" * 500,
        redirect_uris=["editor://back", "http://127.0.0.1:33418", "http://elsewhere.example/"],
        grant_types=["authorization_code", "urn:ietf:params:oauth:grant-type:device_code"],
    )
    made = reply.json()
    assert (reply.status_code, made["redirect_uris"]) == (201, ["http://127.0.0.1:33418"])
    assert made["grant_types"] == ["authorization_code", "refresh_token"]
    assert made["client_name"] == "Code " + "x" * 54 + "…" and "client_secret" not in made


@pytest.mark.parametrize(
    "metadata",
    [
        {"redirect_uris": []},
        {"redirect_uris": RETURN},
        {"redirect_uris": [RETURN] * 21},
        {
            "redirect_uris": [
                "javascript:alert(1)",
                "https://a.example/#b",
                "https://a.example:99999",
            ]
        },
        {"redirect_uris": ["https://a.example\\@claude.ai/", "https://сlaude.ai/", f"{RETURN} x"]},
        {"grant_types": ["implicit"]},
        {"grant_types": ["password", "refresh_token"]},
        {"token_endpoint_auth_method": "private_key_jwt"},
        {"client_name": ["Ask"]},
        {"logo_uri": "x" * 20_000},
    ],
)
def test_an_unfit_registration_is_refused_with_its_cause(metadata):
    reply = register(**metadata)
    assert reply.status_code == 400 and reply.json()["error"].startswith("invalid_")
    assert not Client.objects.exists()


JSON = st.recursive(st.none() | st.integers() | st.text(), st.lists, max_leaves=3)
FIELDS = ["client_name", "redirect_uris", "grant_types", "token_endpoint_auth_method"]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.dictionaries(st.sampled_from(FIELDS), JSON), st.text(":/@\\?#.[]%1a\n", max_size=8))
def test_any_metadata_is_read_or_refused_and_a_return_has_the_host_that_is_shown(changed, rest):
    try:
        metadata = clients.read({"redirect_uris": [f"https://a{rest}"]} | changed, "none")
    except Invalid:
        return
    assert metadata.name.isprintable()
    for uri in metadata.returns:
        assert urlsplit(uri).netloc.partition(":")[0] == addresses.host_of(uri)
        assert "\\" not in uri


def test_registration_is_limited_and_the_oldest_unused_make_room(program, monkeypatch):
    tokens = program.connect()
    monkeypatch.setattr(clients, "MOST_UNUSED", 3)
    with time_machine.travel(timezone.now(), tick=False):
        replies = [register() for _ in range(clients.REGISTRATIONS.times)]
    assert [reply.status_code for reply in replies[-2:]] == [201, 429]
    newest = {reply.json()["client_id"] for reply in replies[-4:-1]}
    assert set(Client.objects.values_list("client_id", flat=True)) == {program.id, *newest}
    assert works(tokens)


def test_unused_registrations_and_dead_tokens_are_swept(program):
    register()
    program.code()
    program.refresh(program.connect())

    def left_after(days):
        with time_machine.travel(timezone.now() + timedelta(days=days)):
            connections.forget_old()
        kinds = ("grant", "accesstoken", "refreshtoken")
        rows = [Client.objects.filter(**{f"{kind}__isnull": False}).count() for kind in kinds]
        return Client.objects.count(), *rows

    assert left_after(0) == (2, 1, 1, 2)
    assert left_after(8) == (1, 0, 1, 2)
    assert left_after(91) == (1, 0, 0, 0)
    assert left_after(366) == (0, 0, 0, 0)


DOCUMENT = "https://assistant.example/client.json"
#: As ChatGPT's, Claude's and Claude Code's differ from the plainest.
SHAPES = [
    {
        "token_endpoint_auth_method": "private_key_jwt",
        "token_endpoint_auth_methods_supported": ["none", "private_key_jwt"],
    },
    {"grant_types": ["authorization_code", "urn:ietf:params:oauth:grant-type:jwt-bearer"]},
    {"redirect_uris": ["http://localhost/callback", "http://127.0.0.1/callback"]},
]


@pytest.fixture
def published(monkeypatch):
    """Stands in for the internet: nothing is resolved or dialled."""

    class Site:
        document = {"client_id": DOCUMENT, "client_name": "Ask", "redirect_uris": [RETURN]}
        status, asked = 200, 0

    async def answer(transport, request):
        Site.asked += 1
        body = httpx2.ByteStream(json.dumps(Site.document).encode())
        return httpx2.Response(Site.status, headers={"Location": "/moved"}, stream=body)

    monkeypatch.setattr(sending, "resolve", lambda host, port: ["23.227.38.65"])
    monkeypatch.setattr(httpx2.AsyncHTTPTransport, "handle_async_request", answer)
    return Site


@pytest.mark.parametrize("shape", SHAPES)
def test_a_document_stands_for_a_registration_and_is_fetched_once(user, published, shape):
    published.document |= shape
    returns_to = "http://localhost:51234/callback" if "redirect_uris" in shape else RETURN
    program = Program(user, DOCUMENT, returns_to)
    assert works(program.refresh(program.connect()).json())
    assert published.asked == 1


@pytest.mark.parametrize(
    ("changed", "status"),
    [
        ({"client_id": "https://other.example/client.json"}, 200),
        ({"token_endpoint_auth_method": "client_secret_basic"}, 200),
        ({"token_endpoint_auth_method": "private_key_jwt"}, 200),
        ({"logo_uri": "x" * 20_000}, 200),
        ({}, 302),
    ],
)
def test_an_unfit_document_makes_no_client(user, published, changed, status):
    published.document |= changed
    published.status = status
    assert Program(user, DOCUMENT).page().status_code == 400
    assert (published.asked, Client.objects.count()) == (1, 0)


def test_only_a_signed_in_customer_makes_the_shop_fetch(user, client, published):
    program = Program(user, DOCUMENT)
    assert client.get(program.link()).status_code == 302
    assert program.redeem("code").json()["error"] == "invalid_client"
    assert published.asked == 0


def test_a_document_on_the_shops_own_network_is_not_fetched(user):
    with Loopback() as private:
        dialled = []
        private._server.verify_request = lambda *connection: dialled.append(connection)
        link = private.origin.replace("http:", "https:") + "/client.json"
        assert Program(user, link).page().status_code == 400
    assert dialled == []
