"""Product descriptions, which are HTML from merchants and from other shops' exports."""

import re
from html import unescape

import nh3

_INLINE = {"a", "b", "code", "em", "i", "s", "small", "strong", "sub", "sup", "u"}
_BLOCKS = {
    *("blockquote", "br", "div", "h2", "h3", "h4", "h5", "h6", "hr", "p", "pre"),
    *("dd", "dl", "dt", "li", "ol", "ul"),
    *("caption", "table", "tbody", "td", "tfoot", "th", "thead", "tr"),
}
_SAFE = nh3.Cleaner(
    tags=_INLINE | _BLOCKS | {"img"},
    attributes={
        "a": {"href"},
        "img": {"src", "alt"},
        "td": {"colspan", "rowspan"},
        "th": {"colspan", "rowspan"},
    },
    url_schemes={"http", "https", "mailto", "tel"},
    link_rel="noopener noreferrer nofollow",
)
_BLOCKS_ONLY = nh3.Cleaner(tags=_BLOCKS | {"h1"}, attributes={"*": set()})


def sanitise(html: str) -> str:
    """Keep text, structure, links and pictures. The result is safe to put in a page."""
    return _SAFE.clean(html).replace("&nbsp;", "\N{NO-BREAK SPACE}").strip()


def plain(html: str) -> str:
    """The words alone, on one line. This is text: escape it like any other."""
    return " ".join(unescape(re.sub("<[^>]*>", " ", _BLOCKS_ONLY.clean(html))).split())
