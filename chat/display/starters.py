"""The buttons that a conversation starts from: `CLERK["STARTERS"]`, or staff's."""

from typing import Any

from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import SafeString

from chat.conf import config
from chat.display.buttons import button


def buttons(*, for_staff: bool) -> list[SafeString]:
    clerk = config()
    return [_starter(**each) for each in (clerk.staff_starters if for_staff else clerk.starters)]


def as_suggestions(*, for_staff: bool) -> str:
    """Nothing, if the site has none."""
    found = buttons(for_staff=for_staff)
    return render_to_string("chat/suggestions.html", {"buttons": found}) if found else ""


def _starter(
    label: str, tool: str = "", arguments: dict[str, Any] | None = None, say: str = ""
) -> SafeString:
    if tool:
        return button(label, tool, arguments or {})
    html = '<button type="button" class="clerk-button" data-clerk-say="{}">{}</button>'
    return format_html(html, say or label, label)
