from collections.abc import Callable

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.utils.cache import add_never_cache_headers

from shop.storefront import unsent

Handler = Callable[[HttpRequest], HttpResponse]


def uncached_by_default(get_response: Handler) -> Handler:
    """Treat a page that says nothing of caching as personal, as allauth's pages are."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if "Cache-Control" not in response and "text/html" in response.get("Content-Type", ""):
            add_never_cache_headers(response)
        return response

    return middleware


def keep_unsent_forms(get_response: Handler) -> Handler:
    """Keep what a form held when its view asks the sender to sign in, on allauth's pages too."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        is_redirected = request.method == "POST" and "Location" in response
        if is_redirected and response["Location"] == redirect_to_login(request.get_full_path()).url:
            response["Location"] = unsent.sign_in_first(request)
        return response

    return middleware
