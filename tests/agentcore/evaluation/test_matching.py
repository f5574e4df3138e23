import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentcore.evaluation.matching import checked_pattern, contains

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text("01.ab", max_size=4),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from("abc"), inner),
)


@pytest.mark.parametrize(
    ("value", "pattern", "expected"),
    [
        ({"q": "mug", "limit": 5}, {"q": "mug"}, True),
        ({"q": "mug"}, {"q": "mug", "limit": 5}, False),
        ({"a": {"b": 1, "c": 2}}, {"a": {"b": 1}}, True),
        ({}, {"a": None}, True),
        ({"a": 0}, {"a": None}, False),
        ("blue mug", "mug", False),
        ("Mug", "mug", False),
        ("Blue Mug", {"$contains": "mug"}, True),
        (5, {"$contains": "5"}, False),
        ("M", {"$any": ["S", "M"]}, True),
        ("L", {"$any": ["S", "M"]}, False),
        ([1, 2], {"$length": 2}, True),
        ([1, 2], {"$length": 1}, False),
        ("50.00", 50, True),
        (12.5, "12.50", True),
        ("02108", 2108, False),
        (1, True, False),
        (False, 0, False),
        ([1, 2, 3], [3, 1], True),
        ([1, 2], [1, 1], False),
        ([1], [], False),
        ([{"a": 1, "b": 2}, {"a": 1}], [{"a": 1}, {"a": 1, "b": 2}], True),
    ],
)
def test_a_value_contains_a_pattern(value, pattern, expected):
    assert contains(value, pattern) is expected


@given(JSON, JSON)
def test_a_value_contains_itself_beside_anything_else(value, other):
    assert contains({"a": value, "b": other}, {"a": value})
    assert contains([other, value], [value, other])


@pytest.mark.parametrize("pattern", [{"$contains": 5}, [{"$any": "a"}], {"$length": 1, "a": 2}])
def test_an_operator_that_is_used_wrongly_is_refused(pattern):
    with pytest.raises(ValueError, match="takes"):
        checked_pattern({"q": pattern})
