import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentcore import InvalidCall, from_openapi
from agentcore.repair import parse
from tests.agentcore.recording_api import body, document, record

LINE = record(["sku"], sku="string", count={"type": "integer", "minimum": 1})
ORDER = record(
    n="integer",
    price={"type": "number", "multipleOf": 0.01},
    gift="boolean",
    note="string",
    size={"enum": ["S", "M"]},
    day={"type": "string", "format": "date"},
    at={"type": "string", "format": "date-time"},
    either={"type": ["string", "integer"]},
    tags={"type": "array", "items": {"type": "string"}},
    line=LINE,
    lines={"type": "array", "items": LINE},
    anything={},
)
(TOOL,) = from_openapi(document({"POST /o": {"requestBody": body(ORDER)}}))

VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3)
    ),
    max_leaves=8,
)


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ('```json\n{"n": 1}\n```', {"n": 1}),
        ('{"tags": ["a,]",], }', {"tags": ["a,]"]}),
        (
            "{n: 1, 'note': 'it\\'s \"True\"', gift: True}",
            {"n": 1, "note": 'it\'s "True"', "gift": True},
        ),
        ('{"note": "two\nlines"}', {"note": "two\nlines"}),
        ('"{\\"n\\": 1}"', {"n": 1}),
        ({"n": "5", "price": "19.99", "gift": "False"}, {"n": 5, "price": 19.99, "gift": False}),
        ({"n": 5.0, "note": 7, "size": "m"}, {"n": 5, "note": "7", "size": "M"}),
        ({"line": '{"sku": "a", "count": "2"}'}, {"line": {"sku": "a", "count": 2}}),
        ({"tags": "a", "lines": {"sku": "b"}}, {"tags": ["a"], "lines": [{"sku": "b"}]}),
        ({"n": None, "size": "", "gift": "", "day": "", "note": ""}, {"note": ""}),
        (
            {"either": "5", "note": "[1]", "at": "2027-01-02T10:00"},
            {"either": "5", "note": "[1]", "at": "2027-01-02T10:00"},
        ),
    ],
)
def test_what_has_one_reading_is_repaired(given, meant):
    assert json.dumps(TOOL.check(given)) == json.dumps(meant)


@pytest.mark.parametrize(
    "given",
    [
        *({"n": value} for value in ("5.5", "1,000", "007", "five", True, [5], "٥")),
        {"gift": "yes"},
        {"gift": 1},
        {"tags": "a, b"},
        {"day": "01/02/2027"},
        {"note": "\ud83d"},
        '{"n": }',
        '{"n": 1} {"n": 2}',
        '{"price": NaN}',
        '{"price": 1e999}',
        "[1]",
        "[" * 100_000,
        '{"anything": ' + "[" * 100 + "]" * 100 + "}",
    ],
    ids=lambda given: ascii(given)[:30],
)
def test_what_is_ambiguous_or_wrong_is_refused(given):
    with pytest.raises(InvalidCall):
        TOOL.check(given)


def test_every_fault_is_told_at_once_by_path():
    with pytest.raises(InvalidCall) as caught:
        TOOL.check({"nots": "x", "size": "XL", "lines": [{"sku": "a"}, {"count": 0}]})
    assert {fault.path: fault.message.split(",")[0] for fault in caught.value.faults} == {
        "nots": "unknown field; nearest: note",
        "size": 'expected one of "S"',
        "lines[1].sku": "missing; expected string",
        "lines[1].count": "0 is less than the minimum of 1",
    }


def test_feedback_on_a_huge_wrong_call_is_short():
    with pytest.raises(InvalidCall) as caught:
        TOOL.check({"n": "x" * 100_000, "day": "y" * 100_000, "lines": [{}] * 10_000})
    assert len(str(caught.value)) < 3000


@given(st.dictionaries(st.text(max_size=4), VALUES, max_size=3), st.data())
def test_text_that_was_cut_off_never_parses(value, data):
    for text in (json.dumps(value), f"```json\n{json.dumps(value)}"):
        with pytest.raises(ValueError, match=r"EOF|expected"):
            parse(text[: data.draw(st.integers(1, len(text) - 1))])


@given(VALUES)
def test_a_valid_value_is_never_changed(value):
    text = json.dumps({"anything": value})
    assert TOOL.check(text) == TOOL.check(f"```\n{text[:-1]},}}\n```") == {"anything": value}


@given(st.dictionaries(st.sampled_from(sorted(ORDER["properties"])), VALUES, max_size=3))
def test_checking_twice_changes_nothing_more(arguments):
    try:
        checked = TOOL.check(arguments)
    except InvalidCall as error:
        assert error.faults
    else:
        assert TOOL.check(checked) == checked
