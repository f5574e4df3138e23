"""What may be stored as a picture. The shop serves it from its own address."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath
from typing import IO

from django.core.files import File
from django.utils.translation import gettext as _
from PIL import Image
from pillow_heif import register_heif_opener

from shop.core.errors import Invalid

MAX_BYTES = 20 * 2**20
MAX_PIXELS = 60_000_000
#: What browsers draw, and cannot run: an SVG file may hold a script.
SUFFIXES = {"AVIF": ".avif", "GIF": ".gif", "JPEG": ".jpg", "PNG": ".png", "WEBP": ".webp"}
#: Few browsers draw an iPhone's HEIC, so it is stored as one of the others.
_TAKEN = [*SUFFIXES, "HEIF"]

register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


def too_large() -> Invalid:
    return Invalid("picture_too_large", _("Use a picture of at most 20 MB and 60 megapixels."))


def _unreadable() -> Invalid:
    return Invalid("not_a_picture", _("Use an undamaged JPEG, PNG, WebP, AVIF, HEIC or GIF file."))


def check_upload(file: File) -> None:
    """What can be told without reading it."""
    if (file.size or 0) > MAX_BYTES:
        raise too_large()
    if Image.registered_extensions().get(PurePath(file.name or "").suffix.lower()) not in _TAKEN:
        raise _unreadable()


@contextmanager
def decoding() -> Iterator[None]:
    """Turns what Pillow raises for a bad file into refusals."""
    try:
        yield
    except Image.DecompressionBombError:
        raise too_large() from None
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError):
        raise _unreadable() from None


@contextmanager
def opened(file: IO[bytes], *, enough: int | None = None) -> Iterator[Image.Image]:
    """The decoded picture, judged by its bytes. A JPEG may shrink, to sides of `enough` or more."""
    with decoding():
        image = Image.open(file, formats=_TAKEN)
        if image.width * image.height > MAX_PIXELS:
            raise too_large()
        if enough:
            image.draft(None, (enough, enough))
        image.load()
    with image:
        yield image


def kind(image: Image.Image) -> str:
    """Its format. Pillow calls a phone's JPEG with a second, hidden frame MPO."""
    return "JPEG" if image.format == "MPO" else str(image.format)


def is_animation(image: Image.Image) -> bool:
    """The further frames of a photograph are previews, or the rest of a burst."""
    return getattr(image, "is_animated", False) and kind(image) not in ("JPEG", "HEIF")
