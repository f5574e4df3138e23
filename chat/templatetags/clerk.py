"""`{% clerk_widget %}` for pages, and buttons for cards."""

from dataclasses import replace
from typing import Any

from django import template
from django.shortcuts import resolve_url
from django.template.loader import render_to_string
from django.urls import get_script_prefix
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from agentcore import Arguments
from chat.conf import config
from chat.core import persona
from chat.display import disclosure, starters
from chat.display.buttons import button
from chat.display.submissions import flatten, nest

register = template.Library()


@register.simple_tag
def clerk_widget(staff: bool = False, page: str = "") -> SafeString:
    """The chat. `page` tells the model what the visitor is looking at, in place of the title."""
    clerk = config()
    context = {
        "clerk": replace(clerk, **persona.current()._asdict()),
        "staff": staff,
        "disclosure": disclosure.text(),
        "page": page,
        "socket": f"{get_script_prefix()}ws/chat/",
        "starters": starters.buttons(for_staff=staff),
    }
    return render_to_string("chat/widget.html", context)


# The underscores leave `label` and `tool` free as names of a tool's arguments.
@register.simple_tag
def clerk_button(_label: str, _tool: str, primary: bool = False, **arguments: Any) -> SafeString:
    return button(_label, _tool, _nested(arguments), primary=primary)


@register.simple_tag
def clerk_form_button(
    _label: str,
    _tool: str,
    primary: bool = False,
    _layout: str = "",
    _given: Arguments | None = None,
    **arguments: Any,
) -> SafeString:
    values = {**(_given or {}), **_nested(arguments)}
    return button(_label, _tool, values, frame="form", primary=primary, layout=_layout)


@register.simple_tag
def clerk_keep(values: Arguments, *shown: str) -> SafeString:
    """Hidden fields for a form's values, other than those for which it has fields of its own."""
    kept = flatten({name: value for name, value in values.items() if name not in shown})
    return format_html_join("", '<input type="hidden" name="{}" value="{}">', kept)


@register.simple_tag
def clerk_sign_in_url() -> str:
    return resolve_url(config().sign_in_url)


def _nested(arguments: dict[str, Any]) -> dict[str, Any]:
    return nest((name.replace("__", "."), value) for name, value in arguments.items())
