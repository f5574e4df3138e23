"""An email's text and its HTML, both from one text template.

The template's paragraphs are escaped into the HTML. What looks different in the two, such as a
button or a list of items, is a *part*: a pair of small templates in `emails/parts/`.
"""

import re
import secrets
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from email.utils import formataddr, parseaddr
from hashlib import sha256
from typing import Any

from django.conf import settings
from django.core.mail import EmailMultiAlternatives
from django.template import Context, Engine
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from shop.core import theme
from shop.core.models import Shop


@dataclass(frozen=True)
class Block:
    text: str
    html: SafeString


class Parts:
    """Those that a template has asked for. Each leaves a mark there, which nobody can forge."""

    def __init__(self, context: Mapping[str, Any]) -> None:
        self.context = context
        self.marked: dict[str, Block] = {}

    def add(self, name: str, values: Mapping[str, Any]) -> str:
        mark = f"part-{secrets.token_hex(16)}"
        self.marked[mark] = self._fill(name, values)
        return mark

    def blocks(self, written: str) -> Iterator[Block]:
        written = re.sub(r"part-[0-9a-f]{32}", self._apart, written)
        for paragraph in re.split(r"\n\s*\n", written):
            if text := paragraph.strip():
                block = self.marked.get(text) or self._paragraph(text)
                if block.text:
                    yield block

    def _apart(self, found: re.Match[str]) -> str:
        return f"\n\n{found[0]}\n\n" if found[0] in self.marked else found[0]

    def _paragraph(self, text: str) -> Block:
        """Only the shop's own addresses become links: the rest may be a stranger's words."""
        own = rf"({re.escape(settings.SHOP_URL)}/(?:[^\s<>\"]*[^\s<>\".,;:!?)])?)"
        link = '<a class="link" href="{0}" style="color:{1}">{0}</a>'
        html = "".join(
            format_html(link, piece, self.context["colours"]["ink"]) if n % 2 else escape(piece)
            for n, piece in enumerate(re.split(own, text))
        )
        return self._fill("paragraph", {"text": text, "html": mark_safe(html)})

    def _fill(self, name: str, values: Mapping[str, Any]) -> Block:
        context, path = {**self.context, **values}, f"emails/parts/{name}"
        return Block(render([f"{path}.txt"], context).strip(), render([f"{path}.html"], context))


def compose(
    to: Sequence[str],
    prefixes: Sequence[str],
    context: Mapping[str, Any],
    headers: Mapping[str, str] | None = None,
) -> EmailMultiAlternatives:
    """Each template is that of the first prefix which has one, such as "emails/top_up"."""
    shop = Shop.current()
    context = {**_branding(shop), **context}
    parts = Parts(context)

    def fill(suffix: str, **more: Any) -> SafeString:
        names = [f"{prefix}_{suffix}" for prefix in (*prefixes, "emails/base")]
        return render(names, {**context, **more})

    body = fill("body.txt", email_parts=parts).strip()
    blocks = list(parts.blocks(fill("message.txt", email_parts=parts, body=body)))
    name, address = parseaddr(settings.DEFAULT_FROM_EMAIL)
    message = EmailMultiAlternatives(
        subject=" ".join(fill("subject.txt").split()),
        body="\n\n".join(block.text for block in blocks) + "\n",
        from_email=formataddr((name or " ".join(shop.name.split()), address)),
        to=to,
        reply_to=[shop.email] if shop.email else None,
        headers={"Auto-Submitted": "auto-generated", **(headers or {})},
    )
    message.attach_alternative(fill("message.html", blocks=blocks).strip(), "text/html")
    return message


def _branding(shop: Shop) -> dict[str, Any]:
    # Mail services keep a picture by its address, so a new logo needs a new one.
    version = sha256(str(shop.logo).encode()).hexdigest()[:8]
    return {
        "shop": shop,
        "shop_url": settings.SHOP_URL,
        "logo_url": f"{settings.SHOP_URL}/emails/logo.png?{version}" if shop.logo else "",
        "colours": theme.palette(shop.colour.removeprefix("#")),
    }


def render(names: Sequence[str], context: Mapping[str, Any]) -> SafeString:
    template = Engine.get_default().select_template(list(names))
    return template.render(Context(dict(context), autoescape=names[0].endswith(".html")))
