import pytest

from shop.sales.search.passages import rank

POLICIES = {
    "returns": [("Returns", 3), ("Send an item back within 30 days. We pay for shipping.", 1)],
    "shipping": [("Shipping", 3), ("Orders leave in two days. We deliver to Québec.", 1)],
    "privacy": [("Privacy", 3), ("We never sell your address.", 1)],
}


@pytest.mark.parametrize(
    ("question", "found"),
    [
        ("Can I return shoes that I have worn?", ["returns"]),
        ("how much is shipping", ["shipping", "returns"]),
        ("do you ship to quebec", ["shipping", "returns"]),
        ("privcy", ["privacy"]),
        ("do you have a loyalty scheme?", []),
        ("", []),
    ],
)
def test_only_texts_that_match_are_ranked(question, found):
    assert rank(question, POLICIES) == found
