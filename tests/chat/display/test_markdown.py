from html.parser import HTMLParser
from urllib.parse import urljoin, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chat.display.markdown import to_html

HARMLESS = "a blockquote br code em h1 h2 h3 h4 h5 h6 hr li ol p pre s span strong ul"
PIECES = [
    *'[]()!<>/\\:*`|-#"\t\n',
    *("&#47;", "%2f", "//"),
    *("other.example", "https://", "javascript:", "shop.example", "@", "<img src=x>", "[a]("),
]


def assert_safe(html):
    def check(tag, attributes):
        assert tag in f"{HARMLESS} table tbody td th thead tr".split()
        for name, value in attributes:
            assert name in ("href", "class", "start")
            if name == "href":
                target = urljoin("https://shop.example/", value.replace("\\", "/"))
                assert urlsplit(target)[:2] == ("https", "shop.example")

    parser = HTMLParser()
    parser.handle_starttag = check
    parser.feed(html)


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "![a](/pixel.png)",
        "[![a](https://other.example/a.png)](/)",
        "[a](https://other.example/?address=1)",
        "[a](//other.example)",
        "[a](/\\other.example)",
        "[a](https://shop.example//other.example)",
        "[a](https://shop.example@other.example)",
        "[a](javascript:alert(1))",
        "<https://other.example> <a@other.example>",
        "[a]\n\n[a]: https://other.example",
        "|a|\n|-:|\n|[b](https://other.example)|",
    ],
)
def test_a_reply_has_no_raw_html_picture_or_outside_link(text):
    assert_safe(to_html(text, "shop.example"))


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_no_markdown_is_unsafe(text):
    assert_safe(to_html(f"{text} [a]({text})", "shop.example"))


def test_links_to_this_site_are_kept():
    html = to_html("[a](/p/1/) [b](https://shop.example/p/2/?x=1)", "shop.example")
    assert html == '<p><a href="/p/1/">a</a> <a href="/p/2/?x=1">b</a></p>\n'
