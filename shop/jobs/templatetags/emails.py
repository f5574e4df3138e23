"""What an email's text template uses for the parts that look different in HTML."""

from typing import Any

from django import template

register = template.Library()


@register.simple_tag(takes_context=True)
def part(context: template.Context, name: str, **values: Any) -> str:
    """`emails/parts/NAME.txt` in the text, and `emails/parts/NAME.html` in the HTML."""
    # `blocktranslate asvar` calls its result safe, though nothing in a text template is escaped.
    plain = {key: each + "" if isinstance(each, str) else each for key, each in values.items()}
    return str(context["email_parts"].add(name, plain))


@register.simple_tag(takes_context=True)
def button(context: template.Context, label: str, url: str) -> str:
    return part(context, "button", label=label, url=url)
