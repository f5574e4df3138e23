"""Where a request may go, what goes with it, and what comes back."""

import json
import logging
from urllib.parse import unquote

import pytest

from agentcore import InvalidCall, Response, SourceError, from_openapi
from agentcore.openapi import sending
from tests.agentcore.recording_api import RecordingApi, document, parameter

OBJECT = {"type": "object"}


@pytest.mark.parametrize(
    "value",
    [
        "..",
        ".",
        "",
        "../admin",
        "a/../../b",
        "..\\admin",
        "%2e%2e",
        "%2e%2e%2fadmin",
        "..;x",
        "5/cancel",
    ],
)
async def test_an_argument_cannot_climb_the_path_or_reach_another_operation(api, value):
    spec = document(
        {"POST /orders/{id}/": {}, "POST /orders/{id}/cancel/": {"x-agent": {"effect": "hidden"}}}
    )
    (tool,) = from_openapi(spec, base_url=f"{api.origin}/v1")
    with pytest.raises(InvalidCall):
        await tool.call({"id": value})
    assert not api.received


@pytest.mark.parametrize(
    "value", ["//other.invalid", "@other.invalid", "http://other.invalid/", "a?b=1#c"]
)
async def test_an_argument_cannot_change_the_host_or_start_a_query(api, value):
    await api.tool("GET /{name}").call({"name": value})
    assert not set(api.last.target[1:]) & set("/?#@")
    assert unquote(api.last.target) == f"/{value}"


async def test_an_argument_cannot_add_a_header(api):
    with pytest.raises(InvalidCall, match="one line"):
        await api.tool(parameters=[parameter("X-Note", "header")]).call(
            {"X-Note": "a\r\nX-Admin: 1"}
        )


SCHEMES = {
    "key": {"type": "apiKey", "in": "query", "name": "k"},
    "session": {"type": "apiKey", "in": "cookie", "name": "sid"},
    "token": {"type": "http", "scheme": "bearer"},
    "login": {"type": "http", "scheme": "basic"},
}


def secured(api, credentials, **operation):
    root = {"components": {"securitySchemes": SCHEMES}}
    return api.tool(root=root, options={"credentials": credentials}, **operation)


async def test_credentials_are_sent_and_reach_no_schema_result_or_log(api, caplog):
    caplog.set_level(logging.DEBUG)
    secrets = {"key": "sesame/1+", "session": "sesame-2", "token": "sesame-3"}
    api.routes["/things"] = lambda r: (
        400,
        {"you sent": [r.target, r.headers["Cookie"], r.headers["Authorization"]]},
    )
    declared = [
        parameter("k"),
        parameter("sid", "cookie"),
        parameter("Authorization", "header"),
        parameter("theme", "cookie"),
    ]
    tool = secured(api, secrets, parameters=declared)
    result = await tool.call({"theme": "dark"})

    assert list(tool.parameters["properties"]) == ["theme"]
    assert api.last.target == "/things?k=sesame%2F1%2B"
    assert api.last.headers["Cookie"] == "sid=sesame-2; theme=dark"
    assert api.last.headers["Authorization"] == "Bearer sesame-3"
    assert "sesame" not in f"{result} {result.headers} {tool} {caplog.text}"


async def test_basic_credentials_are_encoded_and_an_unknown_scheme_is_named(api):
    await secured(api, {"login": "a:b"}).call()
    assert api.last.headers["Authorization"] == "Basic YTpi"
    with pytest.raises(SourceError, match="It has: key, session, token, login"):
        secured(api, {"bearer": "x"})


async def test_an_exploded_object_cannot_set_a_credential(api):
    tool = secured(api, {"key": "sesame"}, parameters=[parameter("filter", schema=OBJECT)])
    with pytest.raises(InvalidCall, match="credential"):
        await tool.call({"filter": {"k": "mine"}})


async def test_conditional_headers_come_from_the_caller_and_are_never_arguments(api):
    api.routes["/things"] = (201, {}, {"ETag": '"v2"'})
    tool = api.tool(
        "POST /things", parameters=[parameter(n, "header") for n in ("Idempotency-Key", "If-Match")]
    )
    result = await tool.call(headers={"Idempotency-Key": "once"})
    assert (
        tool.parameters["properties"],
        tool.operation.idempotent,
        tool.operation.conditional,
    ) == ({}, True, True)
    assert (api.last.headers["Idempotency-Key"], result.headers["etag"], result.status) == (
        "once",
        '"v2"',
        201,
    )


async def test_a_sender_given_for_one_call_carries_it_instead(api):
    async def send(request):
        return Response(
            200, {"Content-Type": "application/json"}, json.dumps(request.target).encode()
        )

    result = await api.tool(parameters=[parameter("q")]).call({"q": "a b"}, send=send)
    assert (result.data, api.received) == ("/things?q=a%20b", [])


async def test_one_callers_cookies_are_not_kept_for_the_next(api):
    api.routes["/things"] = (200, {}, {"Set-Cookie": "session=first"})
    tool = api.tool()
    await tool.call()
    await tool.call()
    assert "Cookie" not in api.last.headers


async def test_a_redirect_is_followed_only_within_the_origin(api):
    api.routes["/things"] = (301, b"", {"Location": "/things/"})
    assert (await api.tool().call()).ok
    with RecordingApi() as other:
        api.routes["/things"] = (302, b"", {"Location": f"{other.origin}/"})
        assert ((await api.tool().call()).status, other.received) == (302, [])


@pytest.mark.parametrize(
    ("answer", "data"),
    [
        ((200, [1]), [1]),
        ((200, 5), 5),
        ((204, b""), None),
        ((200, b"caf\xe9", {"Content-Type": "text/plain; charset=latin-1"}), "café"),
        ((200, b"{broken"), "{broken"),
        (
            (200, b"\x89PNG", {"Content-Type": "image/png"}),
            {"content_type": "image/png", "bytes": 4},
        ),
    ],
)
async def test_any_response_is_a_result(api, answer, data):
    api.routes["/things"] = answer
    assert (await api.tool().call()).data == data


async def test_a_lost_or_oversized_response_is_a_failure_and_is_not_sent_again(api, monkeypatch):
    def drop(received):
        raise ConnectionResetError

    api.routes["/things"] = drop
    result = await api.tool("POST /things").call()
    assert (result.ok, len(api.received)) == (False, 1)
    assert "may or may not" in result.data

    monkeypatch.setattr(sending, "MAX_RESPONSE_BYTES", 10)
    api.routes["/things"] = (200, "x" * 20)
    assert "over 10 bytes" in (await api.tool().call()).data


@pytest.mark.parametrize("name", ["X-Langfuse-Secret", "X-Conversions-Auth", "X-Region-Key"])
async def test_a_secret_is_redacted_though_its_name_holds_a_harmless_word(api, name):
    api.routes["/things"] = (401, {"error": "bad key s3cret-value for 2024-06-20"})
    tool = api.tool(
        options={"headers": {name: "s3cret-value", "X-GitHub-ApiVersion": "2024-06-20"}}
    )
    assert (await tool.call()).data == {"error": "bad key [redacted] for 2024-06-20"}


async def test_a_security_scheme_may_be_a_reference(api):
    root = {
        "components": {"securitySchemes": {"main": {"$ref": "#/x-key"}}},
        "x-key": {"type": "apiKey", "in": "header", "name": "X-Pass"},
    }
    options = {"credentials": {"main": "s3cret-value"}}
    tool = api.tool(root=root, options=options, parameters=[parameter("X-Pass", "header")])
    assert not tool.parameters.get("properties")
    await tool.call()
    assert (api.last.headers["X-Pass"], api.last.headers["Authorization"]) == ("s3cret-value", None)
