"""A shopper's photo, for the chat or for a return."""

import threading
from io import BytesIO

from django.core.exceptions import ValidationError
from PIL import Image

from shop.core.errors import Invalid
from shop.core.pictures import checks, metadata

SIDE = 2048
QUALITY = 80
#: A real colour profile has a few kilobytes at most.
MAX_PROFILE_BYTES = 2**16

#: Strangers send these, and the largest take a quarter of a gigabyte each to decode.
_decoding = threading.BoundedSemaphore(2)


def clean(content: bytes, side: int = SIDE) -> bytes:
    """An upright JPEG of at most `side` pixels each way, with no metadata.

    Raises `ValidationError`, which forms and the chat both show.
    """
    try:
        if len(content) > checks.MAX_BYTES:
            raise checks.too_large()
        with _decoding, checks.opened(BytesIO(content), enough=side) as image, checks.decoding():
            return _redrawn(image, side)
    except Invalid as refusal:
        raise ValidationError(refusal.message, refusal.code) from None


def _redrawn(image: Image.Image, side: int) -> bytes:
    profile = image.info.get("icc_profile") or b""
    if image.mode not in ("RGB", "RGBA") or len(profile) > MAX_PROFILE_BYTES:
        profile = b""
    image.thumbnail((side, side))
    metadata.turn_upright(image)
    upright = image.convert("RGBA")
    # Only pixels reach a new picture.
    bare = Image.new("RGB", upright.size, "white")
    bare.paste(upright, mask=upright)
    bare.save(file := BytesIO(), "JPEG", quality=QUALITY, icc_profile=profile)
    return file.getvalue()
