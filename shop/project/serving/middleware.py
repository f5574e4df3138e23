"""The outermost middleware: the health check, and the page for when the database is away."""

from collections.abc import Callable

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.template.loader import render_to_string
from django.utils.log import log_response

from shop.project import views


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

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, OperationalError | InterfaceError):
            return None
        response = HttpResponse(render_to_string("500.html"), status=503)
        log_response("The database failed", response=response, request=request, exception=error)
        return response
