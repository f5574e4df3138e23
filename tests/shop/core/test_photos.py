from io import BytesIO

import pytest
from django.core.exceptions import ValidationError
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image

from shop.core.pictures import metadata, photos


def shot(kind="JPEG", size=(400, 300), colour="blue"):
    """As a phone held upright stores it: on its side, with its top edge red, and a place."""
    image = Image.new("RGB", size, colour)
    image.paste("red", (0, 0, size[0] // 4, size[1]))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Make] = 6, "Telltale"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (51.0, 30.0, 0.0)
    image.save(file := BytesIO(), kind, exif=exif.tobytes(), comment=b"Telltale")
    return file.getvalue()


@pytest.mark.parametrize("kind", ["JPEG", "HEIF", "PNG", "WEBP"])
def test_a_photo_comes_out_upright_small_and_without_metadata(kind):
    content = photos.clean(shot(kind), 200)
    image = Image.open(BytesIO(content))
    assert (image.format, image.size, dict(image.getexif())) == ("JPEG", (150, 200), {})
    assert image.getpixel((75, 10))[0] > 200 > image.getpixel((75, 190))[0]
    assert b"Telltale" not in content


def test_what_is_transparent_becomes_white():
    Image.new("RGBA", (9, 9)).save(file := BytesIO(), "PNG")
    assert Image.open(BytesIO(photos.clean(file.getvalue()))).getpixel((4, 4)) == (255, 255, 255)


def test_too_many_pixels_and_what_is_no_picture_are_refused():
    Image.new("1", (8000, 8000)).save(file := BytesIO(), "PNG")
    for content, words in {file.getvalue(): "megapixels", b"<svg/>": "JPEG", b"": "JPEG"}.items():
        with pytest.raises(ValidationError, match=words):
            photos.clean(content)


def test_a_tag_of_the_wrong_type_does_not_stop_a_photo():
    make, resolution = b"\x01\x0f\x00\x02", b"\x01\x1a\x00\x02"
    odd = shot().replace(make, resolution)
    assert odd != shot()
    for content in (photos.clean(odd), metadata.strip(odd)[0]):
        assert Image.open(BytesIO(content)).size == (300, 400)


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 700), st.binary(max_size=4))
def test_a_damaged_file_is_redrawn_or_refused(at, damage):
    whole = shot(size=(40, 30))
    try:
        content = photos.clean(whole[:at] + damage + whole[at + 4 :])
    except ValidationError:
        return
    assert Image.open(BytesIO(content)).format == "JPEG"
