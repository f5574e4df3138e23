"""The pictures that emails show."""

from collections.abc import Callable
from hashlib import sha256
from typing import IO

from django.core.cache import caches
from django.core.files.storage import default_storage
from django.core.signing import BadSignature
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.cache import patch_cache_control
from django.views.decorators.http import require_safe

from shop.core.errors import Invalid
from shop.core.models import Shop
from shop.core.pictures import checks
from shop.sales.models import Picture
from shop.sales.pictures import in_email

DAY = 24 * 3600


@require_safe
def logo(request: HttpRequest) -> HttpResponse:
    return _converted(str(Shop.current().logo), in_email.logo, "image/png")


@require_safe
def product(request: HttpRequest, token: str) -> HttpResponse:
    try:
        picture = get_object_or_404(Picture, pk=in_email.signer.unsign(token))
    except BadSignature:
        raise Http404 from None
    return _converted(picture.sized or str(picture.file), in_email.thumbnail, "image/jpeg")


def _converted(name: str, convert: Callable[[IO[bytes]], bytes], kind: str) -> HttpResponse:
    def read() -> bytes:
        with checks.decoding(), default_storage.open(name) as file:
            return convert(file)

    if not name:
        raise Http404
    key = f"email-picture:{sha256(name.encode()).hexdigest()}"
    try:
        # Not the default cache, where pictures would push out the counts of the rate limits.
        data = caches["template_fragments"].get_or_set(key, read, DAY)
    except Invalid:
        raise Http404 from None
    response = HttpResponse(data, content_type=kind)
    patch_cache_control(response, public=True, max_age=DAY)
    return response
