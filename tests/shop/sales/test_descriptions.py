import pytest

from shop.sales.descriptions import plain, sanitise


@pytest.mark.parametrize(
    ("html", "safe"),
    [
        ("<p onclick='x()' style='position:fixed'>Soft</p><script>x()</script>", "<p>Soft</p>"),
        ("<form><input name=card></form><iframe src=//x></iframe>Soft", "Soft"),
        ("<img src='javascript:x()' onerror='x()'>", "<img>"),
        ("<ul><li><b>Wool</b>", "<ul><li><b>Wool</b></li></ul>"),
        ("3 < 4 & 5", "3 &lt; 4 &amp; 5"),
        ("5&nbsp;kg, not &amp;nbsp;", "5\xa0kg, not &amp;nbsp;"),
    ],
)
def test_structure_stays_and_behaviour_goes(html, safe):
    assert sanitise(html) == sanitise(safe) == safe


def test_plain_text_parts_blocks_but_not_words():
    html = "<h1>Care</h1><p title='a>b'>Hand<b>wash</b> &amp; dry</p><style>p{}</style>3 &lt; 4"
    assert plain(html) == "Care Handwash & dry 3 < 4"
