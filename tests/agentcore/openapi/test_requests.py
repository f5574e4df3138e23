"""What a server really receives."""

import email
import email.policy
import json
import logging
import string
from urllib.parse import parse_qsl, unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentcore import InvalidCall, Response, SourceError, from_openapi
from agentcore.openapi import sending
from tests.agentcore.recording_api import RecordingApi, body, document, parameter, record

FORM = "application/x-www-form-urlencoded"
TEXTS = {"type": "array", "items": {"type": "string"}}
OBJECT = {"type": "object"}


async def test_a_deep_object_is_sent_in_brackets(api):
    tool = api.tool(parameters=[parameter("filter", schema=OBJECT, style="deepObject")])
    await tool.call({"filter": {"eq": "v"}})
    assert unquote(api.last.target) == "/things?filter[eq]=v"


async def test_an_array_that_is_not_exploded_is_joined_by_commas(api):
    await api.tool(parameters=[parameter("tags", schema=TEXTS, explode=False)]).call(
        {"tags": ["a", "b"]}
    )
    assert api.last.target == "/things?tags=a,b"


async def test_a_form_body_is_sent_as_a_form(api):
    await api.tool("POST /things", requestBody=body(record(username="string"), FORM)).call(
        {"username": "a"}
    )
    assert (api.last.headers["Content-Type"], api.last.body) == (FORM, b"username=a")


async def test_a_forms_nested_fields_follow_its_encoding(api):
    schema = record(lines={"type": "array", "items": OBJECT}, meta="object", tags=TEXTS)
    tool = api.tool(
        "POST /things", requestBody=body(schema, FORM, encoding={"lines": {"style": "deepObject"}})
    )
    await tool.call({"lines": [{"price": 5}], "meta": {"a": True}, "tags": ["x", "y"]})
    assert unquote(api.last.body) == 'lines[0][price]=5&meta={"a":true}&tags=x&tags=y'


async def test_an_id_in_both_path_and_body_is_two_arguments_and_both_arrive(api):
    tool = api.tool(
        "PUT /u/{id}", parameters=[parameter("id", "path")], requestBody=body(record(id="integer"))
    )
    await tool.call({"id": "7", "body_id": 8})
    assert (api.last.target, api.last.json) == ("/u/7", {"id": 8})


async def test_a_required_body_field_is_required_and_nothing_is_sent_without_it(api):
    tool = api.tool("POST /things", requestBody=body(record(["name"], name="string")))
    assert tool.parameters["required"] == ["name"]
    with pytest.raises(InvalidCall, match="name: missing"):
        await tool.call({})
    assert not api.received


async def test_a_required_read_only_field_is_no_argument(api):
    schema = record(["id", "name"], id={"type": "integer", "readOnly": True}, name="string")
    tool = api.tool("POST /things", requestBody=body(schema))
    await tool.call({"name": "a"})
    assert (list(tool.parameters["properties"]), api.last.json) == (["name"], {"name": "a"})


async def test_a_body_that_is_not_a_plain_object_is_one_argument(api):
    await api.tool("POST /things", requestBody=body(TEXTS)).call({"body": ["a"]})
    assert api.last.json == ["a"]
    await api.tool("POST /things", requestBody=body(record(a="string"), "application/xml")).call(
        {"body": "<a/>"}
    )
    assert (api.last.headers["Content-Type"], api.last.body) == ("application/xml", b"<a/>")


async def test_null_reaches_a_field_that_takes_it_and_means_absent_for_one_that_does_not(api):
    schema = record(note={"type": "string", "nullable": True}, name="string")
    await api.tool("PATCH /things", requestBody=body(schema)).call({"note": None, "name": None})
    assert api.last.json == {"note": None}


async def test_names_that_providers_refuse_are_changed_for_the_model_only(api):
    schema = record(**{"where": record(**{"$eq": "string", "eq": "string"})})
    tool = api.tool("POST /things", parameters=[parameter("page[size]")], requestBody=body(schema))
    assert list(tool.parameters["properties"]["where"]["properties"]) == ["eq_2", "eq"]
    await tool.call({"page_size": "5", "where": {"eq_2": "a", "eq": "b"}})
    assert unquote(api.last.target) == "/things?page[size]=5"
    assert api.last.json == {"where": {"$eq": "a", "eq": "b"}}


def parts(received):
    head = f"Content-Type: {received.headers['Content-Type']}\r\n\r\n".encode()
    message = email.message_from_bytes(head + received.body, policy=email.policy.HTTP)
    return [
        (
            p.get_param("name", header="content-disposition"),
            p.get_filename(),
            p.get_payload(decode=True),
        )
        for p in message.iter_parts()
    ]


async def test_a_multipart_file_is_the_text_given_and_never_a_file_on_disk(api):
    schema = record(file={"type": "string", "format": "binary"}, tags=TEXTS, meta="object")
    tool = api.tool("POST /things", requestBody=body(schema, "multipart/form-data"))
    await tool.call({"file": __file__, "tags": ["é", "b"], "meta": {"a": 1}})
    assert parts(api.last) == [
        ("file", "file", __file__.encode()),
        ("tags", None, "é".encode()),
        ("tags", None, b"b"),
        ("meta", None, b'{"a":1}'),
    ]


@pytest.mark.parametrize(
    ("layout", "sent"),
    [
        (None, "t=a,b"),
        ("ssv", "t=a%20b"),
        ("tsv", "t=a%09b"),
        ("pipes", "t=a%7Cb"),
        ("multi", "t=a&t=b"),
    ],
)
async def test_swagger_2_collections_in_queries_and_forms(api, layout, sent):
    fields = [
        {"name": "t", "in": place, "collectionFormat": layout, **TEXTS}
        for place in ("query", "formData")
    ]
    tool = api.tool("POST /things", root={"swagger": "2.0"}, parameters=fields)
    await tool.call({"t": ["a", "b"], "body_t": ["a", "b"]})
    assert (api.last.target, api.last.body) == (f"/things?{sent}", sent.encode())


async def test_swagger_2_bodies_and_files(api):
    root = {"swagger": "2.0", "definitions": {"Pet": record(["name"], name="string")}}
    pet = {"name": "pet", "in": "body", "schema": {"$ref": "#/definitions/Pet"}}
    await api.tool("POST /things", root=root, parameters=[pet]).call({"name": "Rex"})
    assert api.last.json == {"name": "Rex"}
    await api.tool(
        "POST /things", root=root, parameters=[{"name": "f", "in": "formData", "type": "file"}]
    ).call({"f": "x"})
    assert parts(api.last) == [("f", "f", b"x")]


async def test_openapi_3_2_query_methods_and_whole_query_strings(api):
    whole = {
        "name": "all",
        "in": "querystring",
        "content": {FORM: {"schema": record(a="string", b="integer")}},
    }
    item = {"query": {"parameters": [whole]}, "additionalOperations": {"COPY": {}}}
    query, copy = from_openapi({"openapi": "3.2.0", "paths": {"/t": item}}, base_url=api.origin)
    await query.call({"all": {"a": "x y", "b": 1}})
    await copy.call()
    assert [(r.method, r.target) for r in api.received] == [
        ("QUERY", "/t?a=x%20y&b=1"),
        ("COPY", "/t"),
    ]
    assert (query.effect, copy.effect) == ("read", "confirm")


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


@pytest.fixture(scope="module")
def one_api():
    with RecordingApi() as api:
        yield api


def read_back(text, place, style, explode, kind):
    """What a server that follows the specification's table of styles makes of `text`."""
    decode = str if place == "header" else unquote
    if style in ("form", "matrix", "deepObject", "spaceDelimited", "pipeDelimited"):
        separator = {"query": "&", "cookie": "; ", "path": ";"}[place]
        pairs = [pair.partition("=")[::2] for pair in text.removeprefix(";").split(separator)]
        if style == "deepObject":
            return {unquote(name)[2:-1]: unquote(value) for name, value in pairs}
        if explode and kind is dict:
            return {unquote(name): unquote(value) for name, value in pairs}
        assert {name for name, _ in pairs} == {"p"}
        if explode and kind is list:
            return [unquote(value) for _, value in pairs]
        ((_, text),) = pairs
    if style == "label":
        assert text[0] == "."
        text = text[1:]
    if kind is str:
        return decode(text)
    delimiters = {"spaceDelimited": "%20", "pipeDelimited": "%7C", "label": "." if explode else ","}
    items = text.split(delimiters.get(style, ","))
    if kind is dict and explode:
        items = [side for item in items for side in item.split("=")]
    items = [decode(item) for item in items]
    return items if kind is list else dict(zip(items[::2], items[1::2], strict=True))


STYLES = [
    *(
        (place, style, explode, kind)
        for place, style in [
            *(("path", style) for style in ("simple", "label", "matrix")),
            ("query", "form"),
            ("cookie", "form"),
            ("header", "simple"),
        ]
        for explode in (False, True)
        for kind in (str, list, dict)
    ),
    *(
        ("query", style, False, kind)
        for style in ("spaceDelimited", "pipeDelimited")
        for kind in (list, dict)
    ),
    ("query", "deepObject", True, dict),
]


@pytest.mark.parametrize(("place", "style", "explode", "kind"), STYLES)
@settings(max_examples=20)
@given(data=st.data())
async def test_every_style_carries_generated_values_intact(
    one_api, place, style, explode, kind, data
):
    # A style cannot carry its own delimiter, and a path refuses dots as a step.
    unfit = {"spaceDelimited": " ", "pipeDelimited": "|"}.get(style, "." if place == "path" else "")
    letters = st.characters(codec="utf-8", exclude_characters=unfit + "/") | st.sampled_from(
        "&=,;?#%+[]" + "/" * (style != "label")
    )
    if place == "header":
        letters = st.sampled_from(sorted(set(string.printable[:94]) - set(",=")))
    text = st.text(letters, min_size=1, max_size=6)
    shapes = {
        str: text,
        list: st.lists(text, min_size=1, max_size=3),
        dict: st.dictionaries(text, text, min_size=1, max_size=3),
    }
    value = data.draw(shapes[kind])
    schema = {str: None, list: TEXTS, dict: OBJECT}[kind]
    route = "GET /t/x{p}" if place == "path" else "GET /t"
    tool = one_api.tool(
        route, parameters=[parameter("p", place, schema, style=style, explode=explode)]
    )
    await tool.call({"p": value})

    received = one_api.last
    sent = {
        "path": received.target.removeprefix("/t/x"),
        "query": received.target.removeprefix("/t?"),
        "header": received.headers["p"],
        "cookie": received.headers["Cookie"],
    }
    assert read_back(sent[place], place, style, explode, kind) == value


@given(value=st.dictionaries(st.text(max_size=5), st.integers() | st.text(max_size=5), max_size=3))
async def test_a_parameter_with_json_content_carries_generated_values_intact(one_api, value):
    declared = {"name": "p", "in": "query", "content": {"application/json": {"schema": OBJECT}}}
    await one_api.tool(parameters=[declared]).call({"p": value})
    assert json.loads(dict(parse_qsl(one_api.last.target.partition("?")[2]))["p"]) == value
