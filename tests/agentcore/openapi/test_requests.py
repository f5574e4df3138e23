"""What a server really receives."""

import email
import email.policy
from urllib.parse import unquote

import pytest

from agentcore import InvalidCall, from_openapi
from tests.agentcore.recording_api import body, parameter, record, ref, schemas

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
    ("schema", "good", "sent", "bad"),
    [
        ({"type": "string", "enum": [24, 48, "all"]}, 24, "t=24", "12"),
        ({**TEXTS, "enum": ["a", "b"]}, ["a", "b"], "t=a&t=b", ["c"]),
        ({"type": "array", "enum": [1, 2]}, [2], "t=2", [3]),
        ({"type": "string", "pattern": "/^[a-z]+$/"}, "abc", "t=abc", "123"),
        ({"type": "string", "pattern": "/^[a-z]+$/i"}, "Abc", "t=Abc", ["a", "b"]),
    ],
)
async def test_a_constraint_that_nothing_could_meet_is_read_as_it_was_meant(
    api, schema, good, sent, bad
):
    tool = api.tool(parameters=[parameter("t", schema=schema)])
    await tool.call({"t": good})
    assert api.last.target == f"/things?{sent}"
    with pytest.raises(InvalidCall):
        await tool.call({"t": bad})


async def test_a_comparison_in_a_name_is_spelled_out_and_not_lost(api):
    tool = api.tool(parameters=[parameter(f"Sent{sign}") for sign in ("<", ">=", "!", "")])
    assert list(tool.parameters["properties"]) == ["Sent_lt", "Sent_gte", "Sent_not", "Sent"]
    await tool.call({"Sent_lt": "2024"})
    assert unquote(api.last.target) == "/things?Sent<=2024"


@pytest.mark.parametrize(
    "schema",
    [{"nullable": True, "allOf": [ref("Pet")]}, {"anyOf": [ref("Pet"), {"type": "null"}]}],
)
async def test_a_body_that_may_be_null_is_flat_like_any_other(api, schema):
    root = schemas(Pet=record(["name"], name="string"))
    await api.tool("POST /things", root=root, requestBody=body(schema)).call({"name": "Rex"})
    assert api.last.json == {"name": "Rex"}
