import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentcore import Result, summarise
from agentcore.paging import Page, next_page


@given(st.lists(st.integers(0, 900), max_size=60), st.integers(1000, 6000))
def test_however_a_page_is_cut_next_leads_to_the_first_row_that_was_left_out(lengths, limit):
    rows = [{"id": n, "text": "a" * length} for n, length in enumerate(lengths)]
    page = Page({"q": "a", "skip": 3}, len(rows), {"q": "a", "page": 2})
    result = Result(True, {"next": "/?page=2", "results": rows}, page=page)
    text = summarise(result, limit=limit)
    told = json.loads(text)
    shown = len(told["results"])
    assert len(text.encode()) <= limit
    assert [row["id"] for row in told["results"]] == list(range(shown))
    assert told["next"] == ({"q": "a", "skip": 3 + shown} if rows[shown:] else page.following)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"next": "http://a/?cursor=cD0%3D&format=json"}, {"cursor": "cD0="}),
        ({"links": {"next": "/?page%5Bnumber%5D=2"}}, {"page_number": "2"}),
        ({"pagination": {"next": 3}}, {"page": 3}),
        ({"pagination": {"next": 0}}, {}),
        ({"next": None}, {}),
        ([], {}),
    ],
)
def test_the_next_page_is_read_from_a_link_or_a_number(data, expected):
    assert next_page(data, {"cursor", "page", "page_number"}) == expected
