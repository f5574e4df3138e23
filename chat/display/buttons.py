"""Buttons that the widget turns into frames."""

from collections.abc import Mapping
from typing import Any, Literal

from django.utils.html import format_html
from django.utils.safestring import SafeString

from agentcore import dumps


def button(
    label: str,
    tool: str,
    arguments: Mapping[str, Any],
    *,
    frame: Literal["call", "form"] = "call",
    primary: bool = False,
    layout: str = "",
) -> SafeString:
    return format_html(
        '<button type="button" class="clerk-button{}" data-clerk-{}="{}" data-arguments="{}"{}>'
        "{}</button>",
        " clerk-button--primary" if primary else "",
        frame,
        tool,
        dumps(arguments),
        format_html(' data-layout="{}"', layout) if layout else "",
        label,
    )
