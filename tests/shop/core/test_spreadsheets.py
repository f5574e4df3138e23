from datetime import UTC, datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shop.core.spreadsheets import encode, guard, unguard


@pytest.mark.parametrize(
    "text",
    [
        *("=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", "\r=1", " =1", "\n=1", "＝1", "'=1"),
        *("007", "4006381333931", "12E3", "1.10", "3/4", "1-2", "10:30"),
    ],
)
def test_what_a_spreadsheet_would_run_or_alter_is_marked_as_text(text):
    assert guard(text) == f"'{text}"


@pytest.mark.parametrize("text", ["Mug", "42", "0", "a=b", "'90s lamp", "3 pack", "INV-000001"])
def test_other_text_is_left_alone(text):
    assert guard(text) == text


@given(st.text("'=+-@ \t\n01.,/eEa"))
def test_the_mark_comes_off_again(text):
    assert unguard(guard(text)) == text


@pytest.mark.parametrize(
    ("language", "line"),
    [
        ("en-us", '"Zoë ""Z""","-1.50","3","2030-01-01 13:00:00",""'),
        ("de", '"Zoë ""Z""";"-1,50";"3";"2030-01-01 13:00:00";""'),
    ],
)
def test_a_file_is_as_spreadsheets_of_the_shops_language_expect(settings, language, line):
    settings.LANGUAGE_CODE, settings.TIME_ZONE = language, "Europe/Berlin"
    row = ['Zoë "Z"', Decimal("-1.50"), 3, datetime(2030, 1, 1, 12, tzinfo=UTC), None]
    assert b"".join(encode(iter([row]))) == f"\ufeff{line}\r\n".encode()
