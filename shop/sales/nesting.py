"""How deep a description's HTML may nest.

A parser looks through all open elements at each tag, so its time grows with the square of the
depth. The sanitiser has no limit of its own, and so the tags are counted before it sees them.
"""

import re
from collections import Counter
from collections.abc import Iterator

from django.utils.translation import gettext as _

from shop.core.errors import Invalid

MAX_DEPTH = 256
#: Of the depths of all tags together. A parser copies each unclosed `<b>` into every paragraph.
MAX_TOTAL = 1_000_000

_TAG = re.compile(
    r"""<!--.*?(?:-->|\Z)|<(/?)([a-z][^\s/>]*+)((?:=\s*+(?:"[^"]*+"?|'[^']*+'?)|[^>])*+)""",
    re.IGNORECASE | re.DOTALL,
)
#: These hold nothing, or end where the next of their kind begins.
_FLAT = {
    *("area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param"),
    *("source", "track", "wbr"),
    *("caption", "colgroup", "li", "option", "p", "tbody", "td", "tfoot", "th", "thead", "tr"),
}


def check(html: str) -> None:
    total = 0
    for depth in _depths(html):
        total += depth
        if depth > MAX_DEPTH or total > MAX_TOTAL:
            message = _("The description's HTML is nested too deeply. Close or remove some tags.")
            raise Invalid("nested_too_deeply", message, field="description")


def _depths(html: str) -> Iterator[int]:
    opened: Counter[str] = Counter()
    depth = 0
    for tag in _TAG.finditer(html):
        name = (tag[2] or "").lower()
        if not name or name in _FLAT or (opened["svg"] and tag[3].endswith("/")):
            step = 0
        else:
            step = -min(opened[name], 1) if tag[1] else 1
        opened[name] += step
        depth += step
        yield depth
