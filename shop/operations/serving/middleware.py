"""The outermost middleware: the health check, and when to try again."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase

from shop.operations import views


class Availability:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        # A load balancer asks by its own name for the server, and without HTTPS.
        if request.path_info == "/healthz":
            return views.health(request)
        response = self.get_response(request)
        if response.status_code == 503:
            response.headers.setdefault("Retry-After", "5")
        return response
