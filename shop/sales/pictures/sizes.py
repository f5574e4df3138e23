"""A stored picture in a few widths, so that a list does not load a camera's full photographs.

The largest is named `products/sized/KEY-WIDTHxHEIGHT/WIDTH.webp`. So its address alone tells the
others, also to a chat card, which has nothing but the API's reply.
"""

import re
import secrets
from collections.abc import Iterator
from io import BytesIO

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from PIL import Image, ImageOps

from shop.core.pictures import checks

WIDTHS = (200, 400, 800, 1600)
TALLEST = 3200
QUALITY = 82

_ADDRESS = re.compile(r"(products/sized/[0-9a-f]{24}-([0-9]{1,4})x[0-9]{1,4})/\2\.webp(?:\?|$)")


def scale(image: Image.Image) -> dict[str, bytes]:
    """Files by name, the largest first. None of an animation, which would stand still."""
    if checks.is_animation(image):
        return {}
    # A profile for inks or greys would be wrong for the colours that they become.
    profile = image.info.get("icc_profile") if image.mode in ("RGB", "RGBA", "P") else None
    image = _upright(image)
    image.thumbnail((WIDTHS[-1], TALLEST), Image.Resampling.LANCZOS)
    width, height = image.size
    folder = f"products/sized/{secrets.token_hex(12)}-{width}x{height}"
    files = {}
    for each in reversed(_widths(width)):
        size = each, max(1, round(height * each / width))
        image = image.resize(size, Image.Resampling.LANCZOS)
        image.save(data := BytesIO(), "WEBP", quality=QUALITY, icc_profile=profile, method=3)
        files[f"{folder}/{each}.webp"] = data.getvalue()
    return files


def store(files: dict[str, bytes]) -> list[str]:
    return [default_storage.save(name, ContentFile(data)) for name, data in files.items()]


def of(url: str) -> Iterator[tuple[int, str]]:
    """The widths and addresses of a picture, the smallest first. A link or an SVG has none."""
    # Another Shopclerk's picture, linked from here, has a name of the same form.
    if (found := _ADDRESS.search(url)) and is_address_of(url, f"{found[1]}/{found[2]}.webp"):
        for width in _widths(int(found[2])):
            yield width, default_storage.url(f"{found[1]}/{width}.webp")


def is_address_of(url: str, stored: str) -> bool:
    """Whatever its query, in which a storage may sign it."""
    return url.partition("?")[0] == default_storage.url(stored).partition("?")[0]


def _widths(largest: int) -> list[int]:
    return [*(width for width in WIDTHS if width < largest), largest]


def _upright(image: Image.Image) -> Image.Image:
    """A copy in RGB or RGBA, turned as the camera says, and without the camera's other notes."""
    if image.mode.startswith("I"):
        image = image.point(lambda level: level / 256)  # converting would clip 16-bit greys
    image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    ImageOps.exif_transpose(image, in_place=True)
    image.info.clear()
    return image
