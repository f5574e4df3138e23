"""Three views that only the benchmark's server has."""

import resource
import time

from django.http import HttpRequest, JsonResponse
from django.urls import path

from shop.api.endpoints import ANYONE, Endpoint, operation
from shop.project import urls

BLOCK_SECONDS = 2
handler400, handler500 = urls.handler400, urls.handler500


class Empty(Endpoint):
    tag = "probes"

    @operation("empty", "Empty", access=ANYONE)
    def get(self) -> None:
        """Nothing."""


class Block(Endpoint):
    tag = "probes"

    @operation("block", "Block")
    def get(self) -> None:
        """Holds its thread."""
        time.sleep(BLOCK_SECONDS)


def usage(request: HttpRequest) -> JsonResponse:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return JsonResponse({"cpu": time.process_time() * 1000, "max_rss": peak})


urlpatterns = [
    path("api/v1/empty/", Empty.as_view()),
    path("api/v1/block/", Block.as_view()),
    path("usage/", usage),
    *urls.urlpatterns,
]
