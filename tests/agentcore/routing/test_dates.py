from datetime import date

import pytest

from agentcore.routing.dates import period

WEDNESDAY = date(2027, 2, 10)


@pytest.mark.parametrize(
    ("words", "first", "last"),
    [
        ("today's orders", "2027-02-10", "2027-02-10"),
        ("Yesterday", "2027-02-09", "2027-02-09"),
        ("this week", "2027-02-08", "2027-02-10"),
        ("last week", "2027-02-01", "2027-02-07"),
        ("last month", "2027-01-01", "2027-01-31"),
        ("last quarter", "2026-10-01", "2026-12-31"),
        ("the past 7 days", "2027-02-04", "2027-02-10"),
        ("in March", "2026-03-01", "2026-03-31"),
        ("February 2024", "2024-02-01", "2024-02-29"),
        ("since December", "2026-12-01", "2027-02-10"),
        ("for 2025", "2025-01-01", "2025-12-31"),
        ("2027-01-20 to 2027-01-05", "2027-01-05", "2027-01-20"),
    ],
)
def test_words_name_their_days(words, first, last):
    assert [*map(str, period(words, WEDNESDAY)[0])] == [first, last]


@pytest.mark.parametrize("words", ["may I see the revenue", "order 2026", "2027-13-45", ""])
def test_other_words_name_none(words):
    assert period(words, WEDNESDAY) is None
