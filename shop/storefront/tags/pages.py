"""What any page may need: icons, a form's hidden fields, and links."""

import secrets
from functools import lru_cache
from typing import Any

from django import template
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from shop.storefront import unsent
from shop.storefront.pages import ListPage
from shop.storefront.tags import register


@register.simple_tag
@lru_cache
def icon(name: str) -> str:
    sprite = static("storefront/icons.svg")
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', sprite, name
    )


@register.simple_tag(takes_context=True)
def form_keys(context: template.Context) -> str:
    """The CSRF token, the form's origin, and the key with which a form sent twice acts once."""
    return format_html(
        '<input type="hidden" name="csrfmiddlewaretoken" value="{}">'
        '{}<input type="hidden" name="once" value="{}">',
        context["csrf_token"],
        form_origin(context),
        secrets.token_urlsafe(12),
    )


@register.simple_tag(takes_context=True)
def form_origin(context: template.Context) -> str:
    """To whom a form is shown, and where, for the way back to it if its session ends."""
    request = context["request"]
    origin = {unsent.SHOWN_TO: unsent.reader(request), unsent.SHOWN_AT: request.get_full_path()}
    return format_html_join("", '<input type="hidden" name="{}" value="{}">', origin.items())


@register.simple_tag(takes_context=True)
def refill(context: template.Context, form: Any) -> str:
    """Put what was kept into one of allauth's forms, whose views know nothing of it."""
    if not form.is_bound and (kept := unsent.take(context["request"])):
        form.initial |= kept.dict()
        form.is_unsent = True
    return ""


@register.simple_tag(takes_context=True)
def page_link(context: template.RequestContext, page_obj: ListPage, step: int) -> str:
    query = context.request.GET.copy()
    query[page_obj.parameter] = str(page_obj.number + step)
    return f"?{query.urlencode()}"


@register.inclusion_tag("storefront/account/menu_item.html", takes_context=True)
def menu_item(
    context: template.RequestContext, name: str, picture: str, words: str
) -> dict[str, Any]:
    url, here = reverse(name), context.request.path
    is_current = here == url if name == "account" else here.startswith(url)
    return {"url": url, "picture": picture, "words": words, "is_current": is_current}
