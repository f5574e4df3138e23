import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentcore import Result
from chat.display.drawing import Drawing
from chat.display.failures import sentences
from chat.display.submissions import nest

words = st.sampled_from(["<x>", "name", "results", "id", '/"><x>', "", "2027-13-45"])
any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | words,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(words, inner, max_size=5),
)


@given(any_json, st.booleans())
def test_any_json_is_drawn_with_its_text_as_text(data, whole):
    assert "<x>" not in Drawing(whole=whole).draw(data, {"items": {"format": "date"}})


def test_labels_dates_and_flags_come_from_the_schema():
    schema = {"properties": {"dob": {"title": "Born", "type": "string", "format": "date"}}}
    html = Drawing().draw({"dob": "2001-02-03", "isMember": True, "gone": None}, schema)
    assert all(text in html for text in ("Born", "Feb. 3, 2001", "Is member", "Yes"))
    assert "Gone" not in html


def test_a_huge_result_is_cut_and_says_so_but_an_approval_never_is():
    rows = [{"id": n, "parts": [{"text": "a" * 1000}] * 5} for n in range(100)]
    html = Drawing().draw({"results": rows, "next": "/more"})
    assert "and 80 more" in html
    assert len(html) < 100_000
    assert Drawing(whole=True).draw(rows).count("a" * 1000) == 500


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ({"detail": "No."}, ["No."]),
        ({"code": ["Taken."], "non_field_errors": ["No."]}, ["Code: Taken.", "No."]),
        ({"address": {"city": ["Needed."]}}, ["Address city: Needed."]),
        ({"type": "x", "errors": [{"code": "y", "detail": "No.", "attr": "size"}]}, ["Size: No."]),
        ({"error": {"message": "No."}}, ["No."]),
        ("<!doctype html><title>Bad</title>", ["That did not work (status 400)."]),
    ],
)
def test_any_shape_of_error_becomes_sentences(body, expected):
    assert sentences(Result(ok=False, data=body, status=400)) == expected


def test_checkboxes_make_a_list_even_of_one():
    schema = {"properties": {"tags": {"type": "array"}, "a.b": {"type": "string"}}}
    assert nest([("tags", "x"), ("a.b", "y")], schema) == {"tags": ["x"], "a.b": "y"}


@given(st.lists(st.tuples(st.text("a0.9²*", max_size=6), st.text("x [", max_size=2))))
def test_any_field_names_nest_into_the_names_given(fields):
    assert set(nest(fields)) == {name.split(".")[0] for name, value in fields if value.strip()}
