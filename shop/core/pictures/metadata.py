"""A picture without its metadata. A phone notes in each photograph where it was taken."""

import re
from io import BytesIO
from typing import Any

from PIL import ExifTags, Image, ImageOps, ImageSequence

from shop.core.pictures import checks

QUALITY = 92
#: In all the frames of an animation, which are in memory together while it is written.
MAX_ANIMATION_PIXELS = 200_000_000

#: What Pillow reads of a file that says only how to draw it.
_HARMLESS = {
    *("adobe", "adobe_transform", "aspect", "background", "bbox", "blend", "chromaticity"),
    *("default_image", "disposal", "dpi", "duration", "extension", "gamma", "icc_profile"),
    *("interlace", "jfif", "jfif_density", "jfif_unit", "jfif_version", "loop", "progression"),
    *("progressive", "srgb", "timestamp", "transparency", "version"),
}
#: EXIF, XMP and content credentials where Pillow does not look, such as after the last frame.
_HIDDEN = re.compile(rb"Exif\0\0|eXIf(?:II|MM)|ns\.adobe\.com/|Raw profile type|jumdc2pa")


def strip(data: bytes) -> tuple[bytes, str]:
    """The picture as it may be served, and the suffix for it. Raises `Invalid`.

    One that has nothing to hide comes back as it is, so that no second pass wears it down.
    """
    with checks.opened(BytesIO(data)) as image:
        kind = checks.kind(image)
        if kind not in checks.SUFFIXES:
            kind = "PNG" if image.has_transparency_data else "JPEG"
        elif image.info.keys() <= _HARMLESS and not _HIDDEN.search(data):
            return data, checks.SUFFIXES[kind]
        options = {"icc_profile": image.info.get("icc_profile"), "quality": QUALITY}
        if checks.is_animation(image):
            image, options = _as_animation(image, options)
        else:
            turn_upright(image)
        _forget(image).save(bare := BytesIO(), kind, **options)
    return bare.getvalue(), checks.SUFFIXES[kind]


def turn_upright(image: Image.Image) -> None:
    exif = image.getexif()
    # Pillow writes the other tags back, and fails on one that a camera got wrong.
    for tag in exif.keys() - {ExifTags.Base.Orientation}:
        del exif[tag]
    ImageOps.exif_transpose(image, in_place=True)


def _as_animation(
    image: Image.Image, options: dict[str, Any]
) -> tuple[Image.Image, dict[str, Any]]:
    """The first frame, and the options that save the others with it."""
    frames: list[Image.Image] = []
    durations = []
    with checks.decoding():
        for frame in ImageSequence.Iterator(image):
            if (len(frames) + 1) * frame.width * frame.height > MAX_ANIMATION_PIXELS:
                raise checks.too_large()
            frames.append(_forget(frame.convert("RGBA")))
            durations.append(frame.info.get("duration", 0))
    options = options | {"save_all": True, "append_images": frames[1:], "duration": durations}
    if "loop" in image.info:
        options["loop"] = image.info["loop"]
    if image.format == "GIF":
        options["disposal"] = 2  # each frame is whole, so the last must not show through it
    return frames[0], options


def _forget(image: Image.Image) -> Image.Image:
    """Some of Pillow's writers copy what they find in `info`."""
    image.info = {key: value for key, value in image.info.items() if key == "transparency"}
    image.getexif().clear()
    return image
