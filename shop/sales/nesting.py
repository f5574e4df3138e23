"""How much HTML a description may have, and how deep it may nest.

A parser looks through all open elements at each tag, so its time grows with the square of the
depth. The sanitiser has no limit of its own, and so the tags are counted before it sees them.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from django.utils.translation import gettext as _

from shop.core.errors import Invalid

MAX_DEPTH = 256
#: Of the depths of all tags together. A parser copies each unclosed `<b>` into every paragraph.
MAX_TOTAL = 1_000_000
#: Misnested tags can lie deeper than they are counted, and only their number bounds that.
MAX_TAGS = 40_000
#: In one tag. A parser compares each with all before it.
MAX_ATTRIBUTES = 1_000

_TAG = re.compile(
    r"""<!--.*?(?:-->|\Z)|<(/?)([a-z][^\s/>]*+)((?:=\s*+(?:"[^"]*+"?|'[^']*+'?)|[^>])*+)""",
    re.IGNORECASE | re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""[^\s/=]++(?:\s*+=\s*+(?:"[^"]*+"?|'[^']*+'?|\S*+))?""")
#: These hold nothing, or end where the next of their kind begins.
_FLAT = {
    *("area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param"),
    *("source", "track", "wbr"),
    *("caption", "colgroup", "li", "option", "p", "tbody", "td", "tfoot", "th", "thead", "tr"),
}


def check(html: str) -> None:
    tags = list(islice(_TAG.finditer(html), MAX_TAGS + 1))
    depths = list(_depths(tags))
    if max(depths, default=0) > MAX_DEPTH or sum(depths) > MAX_TOTAL:
        message = _("The description's HTML is nested too deeply. Close or remove some tags.")
        raise Invalid("nested_too_deeply", message, field="description")
    if len(tags) > MAX_TAGS or any(_is_crowded(tag[3] or "") for tag in tags):
        message = _("The description's HTML has too many tags or attributes. Remove some.")
        raise Invalid("too_many_tags", message, field="description")


def _is_crowded(attributes: str) -> bool:
    return len(attributes) > MAX_ATTRIBUTES and len(_ATTRIBUTE.findall(attributes)) > MAX_ATTRIBUTES


def _depths(tags: Iterable[re.Match[str]]) -> Iterator[int]:
    opened: Counter[str] = Counter()
    depth = 0
    for tag in tags:
        name = (tag[2] or "").lower()
        if not name or name in _FLAT or (opened["svg"] and tag[3].endswith("/")):
            step = 0
        else:
            step = -min(opened[name], 1) if tag[1] else 1
        opened[name] += step
        depth += step
        yield depth
