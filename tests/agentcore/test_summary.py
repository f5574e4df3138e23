import json

from hypothesis import given
from hypothesis import strategies as st

from agentcore import Result, summarise
from tests.agentcore.test_arguments import VALUES


def test_blanks_and_named_noise_are_left_out_at_any_depth():
    data = {"rows": [{"id": 1, "image": "x.png", "note": None, "sku": "", "tags": [], "stock": 0}]}
    assert (
        summarise(Result(True, data), omit={"image"}) == '{"rows":[{"id":1,"tags":[],"stock":0}]}'
    )


def test_an_error_about_an_omitted_field_is_kept():
    assert "Too large" in summarise(Result(False, {"image": ["Too large."]}, 400), omit={"image"})


def test_long_texts_are_cut_before_rows_are():
    rows = [{"id": n, "about": "word " * 400} for n in range(20)]
    copy = json.loads(summarise(Result(True, rows)))
    assert [row["id"] for row in copy] == list(range(20))
    assert copy[0]["about"].endswith("characters cut)")


def test_one_long_text_uses_most_of_the_room():
    for data in ("x" * 10**6, {"title": "Returns", "body": "x" * 10**6}):
        assert 4000 < len(summarise(Result(True, data), limit=6000)) <= 6000


@given(VALUES, st.integers(1, 300), st.integers(100, 2000), st.booleans())
def test_a_copy_is_always_valid_json_within_its_limit(value, times, limit, ok):
    text = summarise(Result(ok, {str(n): [value] * 3 for n in range(times)}), limit=limit)
    assert len(text.encode()) <= limit
    assert json.loads(text)
