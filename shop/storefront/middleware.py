from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.utils.cache import add_never_cache_headers

Handler = Callable[[HttpRequest], HttpResponse]


def uncached_by_default(get_response: Handler) -> Handler:
    """Treat a page that says nothing of caching as personal, as allauth's pages are."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if "Cache-Control" not in response and "text/html" in response.get("Content-Type", ""):
            add_never_cache_headers(response)
        return response

    return middleware
