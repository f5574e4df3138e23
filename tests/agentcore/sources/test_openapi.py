import copy
import json
import random

import pytest

from agentcore import InvalidCall, SourceError, Toolbox, from_openapi, yamltext
from agentcore.jsontext import size
from agentcore.models.dialects import DIALECTS
from tests.agentcore.recording_api import (
    RecordingApi,
    body,
    document,
    parameter,
    record,
    ref,
    schemas,
)
from tests.provider_rules import check_function

NOWHERE = "http://127.0.0.1:9"
OPERATIONS = {
    "authentik.yaml": 1121,
    "circular.yaml": 3,
    "discord.json": 242,
    "discriminators.yaml": 10,
    "medusa-store.yaml": 46,
    "petstore2.json": 20,
    "petstore3.yaml": 19,
    "shopping.json": 206,
    "styles31.yaml": 25,
    "tmdb.json": 54,
}


def assert_valid_everywhere(tool):
    for name, dialect in DIALECTS.items():
        function = dialect.function(tool)
        check_function(function, name)
        assert size(function) < 32_000
    try:
        tool.operation.request(tool.check({}))
    except InvalidCall as error:
        assert error.faults
    assert "#/$defs/" not in json.dumps(tool.returns)


@pytest.mark.parametrize("name", OPERATIONS)
def test_every_public_operation_is_a_valid_tool_in_every_dialect(shared, name):
    tools = from_openapi(shared / "data/openapi" / name, base_url=NOWHERE)
    assert (len(Toolbox(tools)), tools.skipped) == (OPERATIONS[name], [])
    for tool in tools:
        assert_valid_everywhere(tool)


ODD = [
    None,
    [],
    {},
    "",
    "x",
    0,
    -1,
    1.5,
    True,
    [None],
    [[]],
    {"$ref": "#/nowhere"},
    {"$ref": "#"},
    {"$ref": 3},
    {"a": []},
    ["string", {}],
]


@pytest.mark.parametrize(
    "name",
    ["petstore2.json", "petstore3.yaml", "discriminators.yaml", "circular.yaml", "styles31.yaml"],
)
def test_odd_values_anywhere_in_a_document_never_crash(shared, name):
    original = yamltext.load((shared / "data/openapi" / name).read_bytes(), name)
    for seed in range(25):
        spec, chance = copy.deepcopy(original), random.Random(seed)
        places = [(spec, key) for key in spec]
        for parent, key in places:
            if isinstance(child := parent[key], dict | list):
                places += [
                    (child, k) for k in (child if isinstance(child, dict) else range(len(child)))
                ]
        for parent, key in chance.sample(places, 12):
            parent[key] = copy.deepcopy(chance.choice(ODD))
        toolbox = Toolbox(from_openapi(spec), embeddings=False)
        toolbox.search("pets")
        for tool in toolbox:
            assert_valid_everywhere(tool)


async def test_one_odd_node_spoils_nothing_else(api):
    spec = document(
        {
            "GET /a": {"parameters": [parameter("kind", schema={"type": "string", "enum": []})]},
            "GET /b": {"x-notes": {"$ref": "#/nowhere"}},
            "GET /c": {"parameters": [{"$ref": "#/components/parameters/Gone"}]},
            "GET /d": {"parameters": [parameter("q", schema={"type": "string", "pattern": "(("})]},
        }
    )
    tools = from_openapi(spec, base_url=api.origin)
    for tool, arguments in zip(tools, [{"kind": "x"}, {}, {"q": "y"}], strict=True):
        await tool.call(arguments)
    assert [received.target for received in api.received] == ["/a?kind=x", "/b", "/d?q=y"]
    (skipped,) = tools.skipped
    assert (skipped.operation, "Gone leads nowhere" in skipped.reason) == ("GET /c", True)


async def test_a_long_description_and_a_response_that_is_no_object_still_make_a_tool(api):
    api.routes["/things"] = (200, ["a"])
    responses = {200: {"content": {"application/json": {"schema": {"type": "array"}}}}}
    tool = api.tool(description="Lists things. " * 200, responses=responses)
    assert len(tool.description) <= 1024
    assert (tool.returns, (await tool.call()).data) == ({"type": "array"}, ["a"])


def test_missing_clashing_and_unusable_ids_become_distinct_names():
    ids = [
        "same",
        "same",
        "pets.list all",
        "9lives",
        "x" * 80 + "a",
        "x" * 80 + "b",
        "一覧",
        "find_tools",
    ]
    operations = {f"GET /{n}": {"operationId": name} for n, name in enumerate(ids)}
    tools = from_openapi(
        document({**operations, "GET /users/{id}": {}, "GET /users/{id}/posts": {}})
    )
    names = [tool.name for tool in Toolbox(tools)]
    assert names[:4] == ["same", "same_2", "pets_list_all", "op_9lives"]
    assert names[-3:] == ["find_tools_2", "get_users_by_id", "get_users_posts"]


def test_only_reads_and_declared_operations_run_without_approval():
    spec = document(
        {
            "GET /a": {},
            "POST /a": {},
            "PUT /a": {"x-agent": {"effect": "reversible"}},
            "GET /b": {"x-agent": {"effect": "confirm"}},
            "GET /c": {"x-agent": {"effect": "hidden"}},
            "GET /d": {"x-agent": {"effect": "hiden"}},
        }
    )
    tools = from_openapi(spec)
    assert [tool.effect for tool in tools] == ["read", "confirm", "reversible", "confirm"]
    assert [skipped.operation for skipped in tools.skipped] == ["GET /c", "GET /d"]


def test_hints_from_outside_win_over_the_documents():
    hints = {"pinned": True, "examples": ["buy it"], "card": "order", "preview": "quote", "own": 1}
    spec = document(
        {
            "POST /o": {
                "operationId": "buy",
                "summary": "Check out.",
                "tags": ["orders"],
                "x-agent": hints,
            }
        }
    )
    (tool,) = from_openapi(
        spec, prefix="shop_", omit=["image"], overrides={"POST /o": {"card": "receipt"}}
    )
    assert (tool.name, tool.title, tool.group, tool.preview) == (
        "shop_buy",
        "Check out",
        "orders",
        "shop_quote",
    )
    assert (tool.pinned, tool.examples, tool.card, tool.omit, tool.hints["own"]) == (
        True,
        ("buy it",),
        "receipt",
        {"image"},
        1,
    )


def test_an_override_that_names_no_operation_is_an_error():
    with pytest.raises(SourceError, match=r"delete_al.*delete_all"):
        from_openapi(
            document({"GET /a": {"operationId": "delete_all"}}),
            overrides={"delete_al": {"effect": "hidden"}},
        )


async def test_a_document_from_a_url_calls_its_own_server(api):
    api.routes["/docs/api.json"] = (
        200,
        document(
            {"GET /things": {}}, servers=[{"url": "/{v}", "variables": {"v": {"default": "v2"}}}]
        ),
    )
    (tool,) = from_openapi(f"{api.origin}/docs/api.json")
    await tool.call()
    assert api.last.target == "/v2/things"


def test_credentials_go_with_the_document_only_to_the_apis_own_origin(api):
    api.routes["/api.json"] = (200, document({}))
    for base_url, sent in [(NOWHERE, None), (api.origin, "sesame")]:
        from_openapi(f"{api.origin}/api.json", base_url=base_url, headers={"X-Key": "sesame"})
        assert api.last.headers["X-Key"] == sent


def test_references_to_other_files_are_followed(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/pet.yaml").write_text(
        "Pet: {properties: {tag: {$ref: 'tag.json'}, mum: {$ref: '#/Pet'}}}"
    )
    (tmp_path / "parts/tag.json").write_text('{"type": "integer"}')
    (tmp_path / "api.json").write_text(
        json.dumps(document({"POST /p": {"requestBody": body({"$ref": "parts/pet.yaml#/Pet"})}}))
    )
    (tool,) = from_openapi(tmp_path / "api.json")
    assert tool.check({"mum": {"tag": "4"}}) == {"mum": {"tag": 4}}


def test_a_document_from_the_web_reads_neither_the_disk_nor_another_host(api, tmp_path):
    (local := tmp_path / "p.json").write_text(json.dumps(parameter("secret")))
    with RecordingApi() as other:
        targets = [local.as_uri(), f"{other.origin}/p.json"]
        api.routes["/api.json"] = (
            200,
            document({f"GET /{n}": {"parameters": [{"$ref": t}]} for n, t in enumerate(targets)}),
        )
        tools = from_openapi(f"{api.origin}/api.json")
        assert (tools, len(tools.skipped), other.received) == ([], 2, [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_yaml_words_and_dates_stay_text_in_any_encoding(tmp_path, encoding):
    text = (
        "openapi: 3.0.0\r\npaths: {/a: {get: {parameters: "
        "[{name: on, in: query, schema: {enum: [NO, 2024-01-01, 12:30, 010, =, é]}}]}}}"
    )
    (tmp_path / "api.yaml").write_text(text, encoding=encoding)
    (tool,) = from_openapi(tmp_path / "api.yaml")
    assert tool.parameters["properties"]["on"]["enum"] == [
        "NO",
        "2024-01-01",
        "12:30",
        "010",
        "=",
        "é",
    ]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (None, "Cannot read"),
        ("", "not an OpenAPI"),
        ("<html>", "not an OpenAPI"),
        ("a: [", "neither JSON nor YAML"),
        ("a: &a [*a]", "neither JSON nor YAML"),
    ],
)
def test_an_unreadable_document_gets_a_clear_error(tmp_path, content, problem):
    if content is not None:
        (tmp_path / "api.yaml").write_text(content)
    with pytest.raises(SourceError, match=problem):
        from_openapi(tmp_path / "api.yaml")


def test_a_schema_that_would_explode_is_folded_and_still_checked_in_full(api):
    fields = {f"L{n}": record(**{f"f{k}": ref(f"L{n + 1}") for k in range(10)}) for n in range(30)}
    tool = api.tool(
        "POST /t",
        root=schemas(**fields, L30=record(["leaf"], leaf="integer")),
        requestBody=body(ref("L0")),
    )
    assert_valid_everywhere(tool)
    arguments = {"leaf": "many"}
    for _ in range(30):
        arguments = {"f3": arguments}
    with pytest.raises(InvalidCall) as caught:
        tool.check(arguments)
    fault, schema = caught.value.faults
    assert (fault.path, fault.message) == ("f3." * 30 + "leaf", 'expected integer, got "many"')
    assert json.loads(schema.message.removeprefix("its schema is ")) == record(
        ["leaf"], leaf="integer"
    )


def test_thousands_of_fields_or_choices_stay_under_the_size_limit(api):
    wide = record(
        ["f4999"],
        zone={"enum": [f"zone-{n}" for n in range(5000)]},
        **{f"f{n}": "string" for n in range(5000)},
    )
    tool = api.tool("POST /t", requestBody=body(wide))
    assert_valid_everywhere(tool)
    assert "f4999" in tool.parameters["properties"]
    assert tool.check({"f4999": "a", "f2500": "b", "zone": "zone-4000"})
    with pytest.raises(InvalidCall, match="zone-4000"):
        tool.check({"f4999": "a", "zone": "zone 4000"})
