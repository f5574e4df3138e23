"""For the tags that search engines and link previews read."""

import re
from typing import Any

from django import template
from django.conf import settings
from django.template.defaultfilters import truncatechars
from django.utils.html import format_html

from shop.core import money
from shop.discovery.feed import items
from shop.sales import descriptions
from shop.sales.models import Variant

register = template.Library()
SHOWN_CHARACTERS = 160


@register.filter
def absolute(picture: Any) -> str:
    """Of a link, or of anything with a `url`."""
    return items.absolute(getattr(picture, "url", picture))


@register.simple_tag
def summary(own: str, html: str) -> str:
    return own or truncatechars(html and descriptions.plain(html), SHOWN_CHARACTERS)


@register.simple_tag(takes_context=True)
def canonical(context: Any, path: str) -> str:
    """Each page of a list is a page of its own. A filter, an order or a variant is not."""
    number = getattr(context.get("page_obj"), "number", 1)
    return items.absolute(path or context["request"].path) + (f"?page={number}" * (number > 1))


@register.filter
def without_name(title: str, shop: str) -> str:
    """A title from another shop often ends in the name that every page here adds."""
    return re.sub(rf" [-–—|·•] {re.escape(shop)}$", "", title, flags=re.IGNORECASE)


@register.simple_tag
def price_tags(variant: Variant) -> str:
    return format_html(
        '<meta property="product:price:amount" content="{}">'
        '<meta property="product:price:currency" content="{}">',
        money.to_decimal(variant.price),
        settings.SHOP_CURRENCY,
    )
