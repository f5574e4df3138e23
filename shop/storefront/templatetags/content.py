"""The owner's own texts and scripts, in a page."""

import re
from html import unescape

from django import template
from django.forms.utils import flatatt
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from shop.sales import descriptions
from shop.sales.templatetags.pictures import sources
from shop.storefront import analytics

register = template.Library()

_PICTURE = re.compile(r'<img src="([^"]*)"')


@register.filter
def rich(html: str) -> SafeString:
    """A `RichTextField`, whoever wrote its row, with each picture in the size that is needed."""

    def sized(found: re.Match[str]) -> str:
        shown = sources(unescape(found[1]), "(max-width: 46rem) 92vw, 672px")
        return f'<img loading="lazy" {shown}'

    return SafeString(_PICTURE.sub(sized, descriptions.sanitise(html)))


@register.simple_tag(takes_context=True)
def analytics_scripts(context: template.Context) -> str:
    if "layout" not in context:
        return ""
    tags = [
        script.attributes
        if "src" in script.attributes
        else script.attributes | {"src": reverse("analytics", args=[script.digest])}
        for script in analytics.scripts_for(context["request"], context["layout"].analytics)
    ]
    if tags:
        tags.insert(0, {"src": static("storefront/unmeasured.js")})
    return format_html_join("", "<script{}></script>", ([flatatt(x)] for x in tags))
