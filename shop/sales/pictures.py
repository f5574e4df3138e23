"""What may be uploaded as a picture. The shop serves it from its own address."""

from pathlib import PurePath

from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext as _
from PIL import Image

from shop.core.errors import Invalid

MAX_BYTES = 20 * 2**20
MAX_PIXELS = 60_000_000
#: What browsers draw, and cannot run: an SVG file may hold a script.
FORMATS = ["AVIF", "GIF", "JPEG", "PNG", "WEBP"]


def check_upload(file: UploadedFile) -> None:
    too_large = Invalid("picture_too_large", _("Use a picture of at most 20 MB and 60 megapixels."))
    unreadable = Invalid("not_a_picture", _("Use an undamaged JPEG, PNG, WebP, AVIF or GIF file."))
    if (file.size or 0) > MAX_BYTES:
        raise too_large
    # The name decides the type that the file is served as.
    if Image.registered_extensions().get(PurePath(file.name or "").suffix.lower()) not in FORMATS:
        raise unreadable
    try:
        with Image.open(file, formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            image.load()
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError, ValueError):
        raise unreadable from None
    finally:
        file.seek(0)
