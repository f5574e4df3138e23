"""`{% clerk_widget %}` for pages, and buttons for cards."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from django import template
from django.core.signals import setting_changed
from django.dispatch import receiver
from django.shortcuts import resolve_url
from django.template.loader import get_template, render_to_string
from django.templatetags.static import static
from django.urls import get_script_prefix
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import get_language

from chat.conf import config
from chat.core import persona
from chat.display import disclosure
from chat.display.buttons import button
from chat.display.submissions import nest

register = template.Library()

WIDGET = "chat/widget.html"


@register.simple_tag
def clerk_widget(staff: bool = False, page: str = "") -> SafeString:
    """The chat. `page` tells the model what the visitor is looking at, in place of the title."""
    # A template is loaded anew when it is edited, and a storage may sign its addresses.
    version = get_language(), get_template(WIDGET).template, static("chat/widget.js")  # type: ignore[attr-defined]
    socket = f"{get_script_prefix()}ws/chat/"
    return _widget(bool(staff), str(page), persona.current(), disclosure.text(), socket, version)


@lru_cache(maxsize=16)
def _widget(
    staff: bool, page: str, who: persona.Persona, told: str, socket: str, _version: object
) -> SafeString:
    """It is on every page and the same for every visitor, so it is drawn once."""
    clerk = config()
    context = {
        "clerk": replace(clerk, **who._asdict()),
        "staff": staff,
        "disclosure": told,
        "page": page,
        "socket": socket,
        "starters": [_starter(**s) for s in (clerk.staff_starters if staff else clerk.starters)],
    }
    return render_to_string(WIDGET, context)


@receiver(setting_changed)
def _forget(**kwargs: Any) -> None:
    _widget.cache_clear()


# The underscores leave `label` and `tool` free as names of a tool's arguments.
@register.simple_tag
def clerk_button(_label: str, _tool: str, primary: bool = False, **arguments: Any) -> SafeString:
    return button(_label, _tool, _nested(arguments), primary=primary)


@register.simple_tag
def clerk_form_button(
    _label: str, _tool: str, primary: bool = False, _layout: str = "", **arguments: Any
) -> SafeString:
    return button(_label, _tool, _nested(arguments), frame="form", primary=primary, layout=_layout)


@register.simple_tag
def clerk_sign_in_url() -> str:
    return resolve_url(config().sign_in_url)


def _nested(arguments: dict[str, Any]) -> dict[str, Any]:
    return nest((name.replace("__", "."), value) for name, value in arguments.items())


def _starter(
    label: str, tool: str = "", arguments: dict[str, Any] | None = None, say: str = ""
) -> SafeString:
    if tool:
        return button(label, tool, arguments or {})
    html = '<button type="button" class="clerk-button" data-clerk-say="{}">{}</button>'
    return format_html(html, say or label, label)
