from django import template

register = template.Library()


@register.simple_tag
def clerk_widget() -> str:
    return ""
