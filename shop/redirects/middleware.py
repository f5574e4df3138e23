from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, HttpResponsePermanentRedirect
from django.utils.encoding import escape_uri_path

from shop.redirects import services
from shop.redirects.addresses import Address

Handler = Callable[[HttpRequest], HttpResponse]


def follow_redirects(get_response: Handler) -> Handler:
    """Only an address with no page is looked up, so a page that exists pays nothing."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        # WordPress's searches and plain permalinks are parameters of the home page.
        is_home = request.path == "/"
        if request.method not in ("GET", "HEAD") or not (response.status_code == 404 or is_home):
            return response
        query = tuple((name, each) for name, values in request.GET.lists() for each in values)
        gone = Address(escape_uri_path(request.path), query)
        if request.path.startswith(("/api/", "/admin/")) or (is_home and not gone.asks):
            return response
        found = services.destination(gone)
        if found is None or found == gone:
            return response
        return HttpResponsePermanentRedirect(str(found))

    return middleware
