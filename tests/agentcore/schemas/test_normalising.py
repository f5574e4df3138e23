import pytest

from agentcore import InvalidCall, from_openapi
from tests.agentcore.recording_api import body, document, record, ref, schemas


def taking(schema, **components):
    spec = document(
        {"POST /t": {"requestBody": body(record(["v"], v=schema))}}, **schemas(**components)
    )
    return from_openapi(spec)[0]


def faults(tool, value):
    try:
        tool.check({"v": value})
    except InvalidCall as error:
        return [str(fault) for fault in error.faults if "its schema" not in fault.message]
    return []


def shown(tool):
    return tool.parameters["properties"]["v"]


def test_all_of_is_merged_and_the_tighter_limit_holds():
    base = record(
        ["a"], a={"type": "integer", "maximum": 9}, id={"type": "integer", "readOnly": True}
    )
    tool = taking(
        {"allOf": [ref("Base"), record(["b", "id"], a={"maximum": 5}, b="string")]}, Base=base
    )
    assert shown(tool) == record(["a", "b"], a={"type": "integer", "maximum": 5}, b="string")


@pytest.mark.parametrize(
    "child",
    [
        ref("Node"),
        {"allOf": [ref("Node")], "nullable": True},
        {"allOf": [ref("Node"), record(child=record(x="string"))]},
    ],
)
def test_a_recursive_schema_is_checked_at_every_depth(child):
    tool = taking(ref("Node"), Node=record(n="integer", child=child))
    assert not faults(tool, {"child": {"child": {"child": {"n": 1}}}})
    assert faults(tool, {"child": {"child": {"child": {"n": "x"}}}}) == [
        'v.child.child.child.n: expected integer, got "x"'
    ]


@pytest.mark.parametrize(
    "loop", [ref("A"), {"allOf": [ref("A")]}, {"anyOf": [ref("A"), {"type": "string"}]}]
)
def test_a_reference_to_itself_ends(loop):
    assert not faults(taking(ref("A"), A=loop), "x")


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "string", "enum": ["a"], "nullable": True},
        {"type": "string", "enum": ["a"], "x-nullable": True},
        {"allOf": [ref("A")], "nullable": True},
        {"oneOf": [ref("A"), {"enum": [None]}]},
        {"anyOf": [{"const": "a"}, {"type": "null"}]},
    ],
)
def test_every_spelling_of_nullable_means_the_same(schema):
    tool = taking(schema, A={"type": "string", "enum": ["a"]})
    assert shown(tool) == {"type": ["string", "null"], "enum": ["a", None]}


def test_a_union_of_constants_is_one_enum_that_keeps_their_meanings():
    tool = taking(
        {
            "type": "integer",
            "oneOf": [{"const": 1, "title": "TEXT"}, {"const": 2, "title": "VOICE"}],
        }
    )
    assert shown(tool) == {"type": "integer", "enum": [1, 2], "description": "1: TEXT; 2: VOICE"}


def test_a_value_may_match_two_branches_of_a_one_of():
    assert not faults(taking({"oneOf": [record(a="string"), record(b="string")]}), {"a": "x"})


CAT, DOG = record(["lives"], lives="integer"), record(["bark"], bark="boolean")
RULE = {"propertyName": "kind"}
MAPPED = {**RULE, "mapping": {"Cat": "Cat", "Dog": "#/components/schemas/Dog"}}
BASE = record(["kind"], kind="string")
HEIRS = {"Cat": {"allOf": [ref("Pet"), CAT]}, "Dog": {"allOf": [ref("Pet"), DOG]}}


@pytest.mark.parametrize(
    "components",
    [
        {"Pet": {"oneOf": [ref("Cat"), ref("Dog")], "discriminator": RULE}, "Cat": CAT, "Dog": DOG},
        {"Pet": {**BASE, "oneOf": [ref("Cat"), ref("Dog")], "discriminator": MAPPED}, **HEIRS},
        {"Pet": {**BASE, "discriminator": MAPPED}, **HEIRS},
        {"Pet": {**BASE, "discriminator": "kind"}, **HEIRS},
    ],
)
def test_a_discriminator_chooses_the_branch_that_faults_are_told_for(components):
    tool = taking(ref("Pet"), **components)
    assert not faults(tool, {"kind": "Cat", "lives": 9})
    assert faults(tool, {"kind": "Dog", "lives": 9}) == ["v.bark: missing; expected boolean"]
    assert faults(tool, {"kind": "Fish", "lives": 9}) == [
        'v.kind: expected one of "Cat", "Dog", got "Fish"'
    ]


def test_a_bound_in_quotes_holds():
    assert shown(taking({"type": "integer", "maximum": "10"}))["maximum"] == 10


def test_an_old_style_exclusive_bound_holds():
    tool = taking({"type": "number", "minimum": 0, "exclusiveMinimum": True})
    assert (bool(faults(tool, 0)), faults(tool, 0.1)) == (True, [])


def test_a_result_keeps_read_only_fields_and_titles_and_drops_write_only_ones():
    user = record(
        id={"type": "integer", "readOnly": True, "title": "ID"}, password={"writeOnly": True}
    )
    spec = document({"GET /u": {"responses": {"200": body(ref("User"))}}}, **schemas(User=user))
    assert from_openapi(spec)[0].returns["properties"] == {"id": {"type": "integer", "title": "ID"}}
