"""Product descriptions, which come as text or HTML, and are stored as safe HTML."""

import re
from html import unescape

import nh3

from shop.core.errors import Invalid
from shop.sales import nesting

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
#: Without any of these, "<M>" is a size and not a tag.
_MARKUP = re.compile(r"</[a-z]\w*\s*>|<!--|<(?:br|hr|img|p|div|[uo]l|li|h\d)[\s/>]", re.IGNORECASE)
_BARE_AMPERSAND = re.compile(r"&(?!#?\w{1,40};)")
_LAYOUT = re.compile(
    r"<(/?)(?:p|div|[uod]l|li|h\d|table|blockquote|pre|style|script)[\s>]", re.IGNORECASE
)
_BREAK = re.compile(r"<[bh]r\b", re.IGNORECASE)


def check(text: str) -> None:
    """Refuse what `from_typed` could not read quickly."""
    nesting.check(_as_html(text))


def from_typed(text: str) -> str:
    """Safe HTML. Text with no layout of its own keeps its paragraphs and line breaks."""
    return sanitise(_as_html(text)) if text else ""


def as_typed(html: str) -> str:
    """The plainest text that `from_typed` turns into this HTML, for a person to edit."""
    text = html.replace("</p><p>", "\n\n").replace("<br>", "\n")
    text = unescape(text.removeprefix("<p>").removesuffix("</p>"))
    plainer = (text, html.replace("&amp;", "&"))
    return next((each for each in plainer if each != html and _gives(each, html)), html)


def sanitise(html: str) -> str:
    """Keep text, structure, links and pictures. The result is safe to put in a page."""
    return _SAFE.clean(html).replace("&nbsp;", "\N{NO-BREAK SPACE}").strip()


def plain(html: str) -> str:
    """The words alone, on one line. This is text: escape it like any other."""
    return " ".join(unescape(re.sub("<[^>]*>", " ", _BLOCKS_ONLY.clean(html))).split())


def _gives(text: str, html: str) -> bool:
    try:
        check(text)
    except Invalid:
        return False
    return from_typed(text) == html


def _as_html(text: str) -> str:
    text = text.replace("\r\n", "\n").strip()
    if not _MARKUP.search(text):
        text = _BARE_AMPERSAND.sub("&amp;", text).replace("<", "&lt;")
    parts = re.split(r"\n[ \t]*\n", text)
    if len(parts) == 1 and ("\n" not in text or _BREAK.search(text)):
        return text
    depth = 0
    for index, part in enumerate(parts):
        tags = _LAYOUT.findall(part)
        if not (depth or tags):
            parts[index] = _paragraph(part.strip())
        depth = max(0, depth + tags.count("") - tags.count("/"))
    return ("\n\n" if _LAYOUT.search(text) else "").join(parts)


def _paragraph(text: str) -> str:
    lines = text if _BREAK.search(text) else text.replace("\n", "<br>")
    return f"<p>{lines}</p>" if text else ""
