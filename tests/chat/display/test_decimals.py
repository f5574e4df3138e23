import pytest
from django.utils import translation

from chat.core import decimals
from chat.display import submissions

SCHEMA = {"properties": {"amount": {"type": "string", "format": "decimal"}, "note": {}}}


@pytest.mark.parametrize(
    ("language", "typed", "sent"),
    [
        ("es", "19,99", "19.99"),
        ("es", "19.99", "19.99"),
        ("es", "1.000", "1000"),
        ("es", "-1.234,5", "-1234.5"),
        ("es", "1,234.50", "1,234.50"),
        ("en", "1,234.50", "1234.50"),
        ("en", "19,99", "19,99"),
    ],
)
def test_a_typed_decimal_reaches_the_api_plain_and_other_text_as_typed(language, typed, sent):
    with translation.override(language):
        nested = submissions.nest([("amount", typed), ("note", typed)], SCHEMA)
    assert nested == {"amount": sent, "note": typed}


@pytest.mark.parametrize("language", ["en", "es"])
@pytest.mark.parametrize("plain", ["1.000", "19.99", "1000", "-0.5"])
def test_a_decimal_that_a_form_shows_comes_back_the_same(language, plain):
    with translation.override(language):
        assert decimals.read(decimals.shown(plain)) == plain
