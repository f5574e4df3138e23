from django import template
from django.utils.html import format_html

from shop.sales.pictures import in_email, sizes

register = template.Library()
register.filter(in_email.with_pictures)


@register.simple_tag
def sources(url: str, shown: str) -> str:
    """An image's `src`, with `srcset` if it has sizes. `shown` is HTML's `sizes`."""
    if not (found := list(sizes.of(url))):
        return format_html('src="{}"', url)
    srcset = ", ".join(f"{address} {width}w" for width, address in found)
    return format_html('src="{}" srcset="{}" sizes="{}"', url, srcset, shown)
