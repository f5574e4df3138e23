"""A few words on a product, from the start of its description."""

import re
from collections import Counter

from django.db.models.functions import Left

from shop.sales import descriptions
from shop.sales.models import Product

#: Pictures and links can come before the first word, but a long text need not be read to its end.
READ = 4000
#: A paragraph is the shop's own, and no product's, if most of this many products have it.
SAMPLE, AT_LEAST = 20, 5

_BLOCK = re.compile(r"</?(?:p|div|[uod]l|li|h\d|tr|br|blockquote)\b[^>]*>")


def boilerplate() -> set[str]:
    """The paragraphs that the shop puts on every product, such as a notice about delivery."""
    newest = Product.objects.order_by("-pk").values_list(Left("description", READ), flat=True)
    texts = {*newest[:SAMPLE]} - {""}
    counts = Counter(block for text in texts for block in {*_BLOCK.split(text)})
    return {block for block, count in counts.items() if count >= max(AT_LEAST, len(texts) / 2)}


def of(html: str, length: int, boilerplate: set[str]) -> str:
    """At most `length` characters of plain text: whole sentences, if those say enough."""
    text = ""
    for block in _BLOCK.split(html[:READ]):
        if block.strip() and block not in boilerplate and (words := descriptions.plain(block)):
            # A heading or an item of a list has no full stop of its own.
            joint = " " if text.endswith(tuple(".!?:;,。")) else "; "
            text = f"{text}{joint}{words}" if text else words
        if len(text) > length:
            return _shorten(text, length)
    return text


def _shorten(text: str, length: int) -> str:
    if sentences := re.match(rf".{{{length // 2},{length - 1}}}(?:[.!?](?= )|。)", text):
        return sentences[0]
    head = text[:length]
    return head[: head.rfind(" ", length // 2)].rstrip(",;:") + "…"
