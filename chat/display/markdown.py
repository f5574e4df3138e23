"""A model's Markdown as HTML that is safe to show: no raw HTML, pictures or outside links."""

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token

_markdown = MarkdownIt("commonmark", {"html": False, "breaks": True})
_markdown.enable(["table", "strikethrough"])

# Browsers read a backslash as a slash and skip control characters, so `/\host` leaves the site.
_LOCAL_PATH = re.compile(r"/(?![/\\])[^\\\x00-\x20]*")


def local_link(url: str, host: str = "") -> str | None:
    """The link as a path on this site, or None if it leads anywhere else."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    if host and parts.scheme in ("http", "https") and parts.netloc == host:
        url = parts._replace(scheme="", netloc="").geturl() or "/"
    return url if _LOCAL_PATH.fullmatch(url) else None


def to_html(text: str, host: str = "") -> str:
    tokens = _markdown.parse(text)
    _make_safe(tokens, host)
    return str(_markdown.renderer.render(tokens, _markdown.options, {}))


def _make_safe(tokens: Sequence[Token], host: str) -> None:
    in_outside_link = False
    for token in tokens:
        # Table cells are aligned by inline styles, which a strict content policy forbids.
        token.attrs.pop("style", None)
        if token.type == "image":
            token.type, token.children = "text", None
        elif token.type == "link_open":
            path = local_link(str(token.attrs["href"]), host)
            in_outside_link = path is None
            token.attrs = {"href": path} if path else {}
        if in_outside_link and token.type in ("link_open", "link_close"):
            token.tag = "span"
        _make_safe(token.children or (), host)
