import pytest
from hypothesis import given
from hypothesis import strategies as st

from shop.sales.descriptions import as_typed, from_typed


@pytest.mark.parametrize(
    ("typed", "html"),
    [
        ("Salt & pepper", "Salt &amp; pepper"),
        ("One\nTwo\n\nThree & <4", "<p>One<br>Two</p><p>Three &amp; &lt;4</p>"),
        ("Fits <M>, ask <a@b.example>", "Fits &lt;M&gt;, ask &lt;a@b.example&gt;"),
        ("See ?a=1&copy=2", "See ?a=1&amp;copy=2"),
        ("<b>Warm</b> & dry\n\nLight", "<p><b>Warm</b> &amp; dry</p><p>Light</p>"),
        ("<p>A & B</p>\n\n<ul><li>C</li></ul>", "<p>A &amp; B</p>\n\n<ul><li>C</li></ul>"),
        ("<pre>a\n\nb\n\nc</pre>", "<pre>a\n\nb\n\nc</pre>"),
    ],
)
def test_a_description_is_shown_and_edited_as_it_was_typed(typed, html):
    assert from_typed(typed.replace("\n", "\r\n")) == from_typed(html) == html
    assert as_typed(html) == typed


def test_paragraphs_beside_a_list_stay_apart():
    html = from_typed("One\n\nTwo\n\n<ul><li>Wool</li></ul>")
    assert html == "<p>One</p>\n\n<p>Two</p>\n\n<ul><li>Wool</li></ul>"


PIECES = ["a", " ", "\n", "\n\n", "&", "&amp;", "<", ">", "<b>", "</b>", "&lt;script&gt;"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_saving_an_untouched_description_changes_nothing(typed):
    html = from_typed(typed)
    assert from_typed(as_typed(html)) == html
