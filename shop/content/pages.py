"""The owner's own pages, such as "About us", and their words for the clerk."""

import re
from collections.abc import Iterator

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from shop.content.models import Page
from shop.core.errors import NotFound
from shop.sales import descriptions

#: Short paragraphs are run together up to about this many characters.
PASSAGE = 500

_HEADING = re.compile(r"<h[2-6]>(.*?)</h[2-6]>", re.DOTALL)
_BLOCK_END = re.compile(r"</(?:p|div|[uod]l|table|blockquote|pre)>|<br>\s*<br>")
_LINE_END = re.compile(r"</(?:li|tr|dd|caption)>|<br>")
_BETWEEN_CELLS = re.compile(r"</t[dh]>\s*(?=<t[dh])")
_CELL = re.compile(r"<(t[dh])\b[^>]*>(.*?)</\1>", re.DOTALL)


def published() -> QuerySet[Page]:
    return Page.objects.filter(is_published=True)


def find(handle: str, *, drafts_too: bool = False) -> Page:
    rows = Page.objects.all() if drafts_too else published()
    if page := handle.isprintable() and rows.filter(handle=handle).first():
        return page
    raise NotFound(_("There is no such page."))


def passages(html: str) -> Iterator[tuple[str, str]]:
    """The text in pieces, each with its heading. A list or a table stays whole, a row to a line."""
    flat = _CELL.sub(lambda cell: f"<td>{re.sub('<[^>]*>', ' ', cell[2])}</td>", html)
    parts = ["", *_HEADING.split(_BETWEEN_CELLS.sub(" | </td>", flat))]
    for heading, body in zip(parts[::2], parts[1::2], strict=True):
        pieces: list[str] = []
        for block in _BLOCK_END.split(body):
            text = "\n".join(filter(None, map(descriptions.plain, _LINE_END.split(block))))
            if pieces and (len(pieces[-1] + text) <= PASSAGE or pieces[-1].endswith(":")):
                text = f"{pieces.pop()}\n{text}".strip()
            pieces += filter(None, [text])
        yield from ((descriptions.plain(heading), text) for text in pieces)


def plain(html: str) -> str:
    """The whole text, with each heading once."""
    blocks, last = [], ""
    for heading, text in passages(html):
        blocks += [f"## {heading}", text] if heading != last else [text]
        last = heading
    return "\n\n".join(blocks)
