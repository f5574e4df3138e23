"""The product feed."""

from datetime import timedelta

from django.db.models import Max
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.views.decorators.http import require_safe

from shop.core import streaming
from shop.core.rates import RateLimit, subscriber
from shop.discovery.feed import document
from shop.sales.models import Variant

CONTENT_TYPE = "application/xml; charset=utf-8"
#: For one network address in an hour. The larger the catalogue, the fewer times that is.
MOST_ITEMS = 1_000_000
LEAST_FETCHES, MOST_FETCHES = 6, 600


@require_safe
def google(request: HttpRequest) -> HttpResponseBase:
    if request.method == "HEAD":
        return StreamingHttpResponse(streaming.content(request, iter(())), CONTENT_TYPE)
    size = Variant.objects.aggregate(last=Max("pk"))["last"] or 1
    times = max(LEAST_FETCHES, min(MOST_FETCHES, MOST_ITEMS // size))
    limit = RateLimit("feed", times, timedelta(hours=1))
    if not limit.allows(subscriber(request.META.get("REMOTE_ADDR", ""))):
        return HttpResponse(status=429, headers={"Retry-After": int(limit.per.total_seconds())})
    return StreamingHttpResponse(streaming.in_turns(request, document.chunks()), CONTENT_TYPE)
