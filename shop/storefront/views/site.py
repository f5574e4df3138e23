"""What browsers and crawlers ask for."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from shop.storefront import theme


@require_safe
@cache_control(public=True, max_age=24 * 3600)
def colours(request: HttpRequest, colour: str) -> HttpResponse:
    return HttpResponse(theme.stylesheet(colour), content_type="text/css")
