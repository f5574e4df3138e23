"""Pictures for mail programs, of which some draw no WebP, and some turn the page behind dark."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from typing import IO, Any

from django.core.signing import Signer
from PIL import Image, ImageOps

from shop.core import money
from shop.core.site_url import absolute_url
from shop.sales.models import Picture, Variant
from shop.sales.pictures import gallery

#: Twice the size at which they are shown.
THUMBNAIL = 128, 128
LOGO = 480, 96

#: A draft's pictures must not be found by counting.
signer = Signer(salt="shop.email-picture", sep=".")


def items(quantities: Mapping[Variant, int]) -> list[dict[str, Any]]:
    """Rows for the part `items`, at today's prices."""
    return [
        {"name": variant.product.name, "options": variant.label, "quantity": quantity}
        | {"amount": money.display(variant.price * quantity), "variant": variant.pk}
        for variant, quantity in quantities.items()
    ]


def with_pictures(rows: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Each row, with the address of its `variant`'s `picture`."""
    found = gallery.pictures(Variant.objects.filter(pk__in=[row["variant"] for row in rows]))
    return [{**row, "picture": _address(found.get(row["variant"]))} for row in rows]


def thumbnail(file: IO[bytes]) -> bytes:
    return _saved(ImageOps.pad(_on_white(file, THUMBNAIL), THUMBNAIL, color="white"), "JPEG")


def logo(file: IO[bytes]) -> bytes:
    """Always of one height, which is all that the email need state."""
    image = _on_white(file, LOGO)
    return _saved(ImageOps.pad(image, (image.width, LOGO[1]), color="white"), "PNG")


def _address(picture: Picture | None) -> str:
    if not (picture and picture.file):
        return picture.link if picture else ""
    if str(picture.file).endswith(".svg"):
        return absolute_url(f"/media/{picture.file}")
    return absolute_url(f"/emails/pictures/{signer.sign(str(picture.pk))}.jpg")


def _on_white(file: IO[bytes], size: tuple[int, int]) -> Image.Image:
    with Image.open(file) as image:
        image.draft(None, size)
        fitted = ImageOps.contain(ImageOps.exif_transpose(image).convert("RGBA"), size)
    return Image.alpha_composite(Image.new("RGBA", fitted.size, "white"), fitted).convert("RGB")


def _saved(image: Image.Image, kind: str) -> bytes:
    image.save(data := BytesIO(), kind, quality=85)
    return data.getvalue()
