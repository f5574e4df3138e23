"""Nothing that is served says where a photograph was taken."""

from io import BytesIO

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import ExifTags, Image, ImageCms, ImageSequence, PngImagePlugin

from shop.core.errors import Invalid
from shop.core.models import Shop
from shop.core.pictures import metadata
from shop.sales import services
from shop.sales.models import Picture
from shop.sales.pictures import chores
from tests.shop.sales.pictures.conftest import PLACE, XMP, image, photograph, served, stored
from tests.shop.sales.shelf import product
from tests.shop.sales.test_admin import Form, open_form

pytestmark = pytest.mark.usefixtures("own_storage")


def assert_bare(data):
    assert PLACE.encode() not in data
    assert not Image.open(BytesIO(data)).getexif()


def assert_upright(data):
    shown = Image.open(BytesIO(data)).convert("RGB")
    assert shown.size == (60, 120)
    assert shown.getpixel((30, 20)) == pytest.approx((255, 0, 0), abs=8)
    assert shown.getpixel((30, 100)) == pytest.approx((0, 0, 255), abs=8)


@pytest.mark.parametrize(
    ("kind", "suffix"),
    [("JPEG", ".jpg"), ("PNG", ".png"), ("WEBP", ".webp"), ("AVIF", ".avif"), ("HEIF", ".jpg")],
)
def test_a_photograph_loses_its_place_and_keeps_its_orientation_and_colours(kind, suffix):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    original = photograph(kind, icc_profile=profile)
    assert Image.open(BytesIO(original)).getexif().get_ifd(ExifTags.IFD.GPSInfo)

    bare = metadata.strip(original)
    assert bare[1] == suffix
    assert_bare(bare[0])
    assert_upright(bare[0])
    assert Image.open(BytesIO(bare[0])).info["icc_profile"] == profile
    assert metadata.strip(bare[0]) == bare


def png_text():
    text = PngImagePlugin.PngInfo()
    text.add_text("Location", PLACE)
    return image(pnginfo=text)


@pytest.mark.parametrize(
    "make",
    [
        lambda: image(kind="JPEG", xmp=XMP),
        lambda: image(kind="JPEG", comment=PLACE),
        lambda: image(kind="JPEG") + photograph(),
        lambda: photograph("MPO", save_all=True, append_images=[Image.new("RGB", (8, 8))]),
        lambda: image(kind="GIF", comment=PLACE),
        png_text,
    ],
)
def test_other_notes_go_too(make):
    assert PLACE.encode() in make()
    assert_bare(metadata.strip(make())[0])


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "GIF"])
def test_a_picture_without_notes_is_kept_byte_for_byte(kind):
    assert metadata.strip(image(kind=kind))[0] == image(kind=kind)


@pytest.mark.parametrize("kind", ["PNG", "WEBP", "HEIF"])
def test_transparency_stays(kind):
    bare, _suffix = metadata.strip(image(kind=kind, mode="RGBA", colour=(0, 0, 0, 0), xmp=XMP))
    assert Image.open(BytesIO(bare)).getpixel((5, 5))[3] == 0


@pytest.mark.parametrize("kind", ["GIF", "WEBP", "PNG", "AVIF"])
def test_an_animation_still_moves(kind, monkeypatch):
    frames = {"save_all": True, "append_images": [Image.new("RGB", (120, 60), "lime")]}
    notes = {"xmp": XMP, "comment": PLACE, "exif": Image.open(BytesIO(photograph())).getexif()}
    del notes["exif"][ExifTags.Base.Orientation]
    original = image((120, 60), kind, **frames, **notes, duration=[100, 300], loop=0)
    bare, _suffix = metadata.strip(original)
    assert_bare(bare)
    shown = ImageSequence.all_frames(Image.open(BytesIO(bare)), lambda each: each.convert("RGB"))
    assert [each.info["duration"] for each in shown] == [100, 300]
    assert shown[1].getpixel((5, 5)) == pytest.approx((0, 255, 0), abs=8)

    monkeypatch.setattr(metadata, "MAX_ANIMATION_PIXELS", 120 * 60)
    with pytest.raises(Invalid, match="at most"):
        metadata.strip(original)


@pytest.mark.parametrize(("name", "kind"), [("IMG_1.HEIC", "HEIF"), ("IMG_1.jpeg", "JPEG")])
class TestWaysIn:
    def test_an_upload_is_bare_from_the_start(self, office, name, kind):
        file = SimpleUploadedFile(name, photograph(kind))
        fields = {"pictures-TOTAL_FORMS": "1", "pictures-0-file": file, "pictures-0-position": "0"}
        assert open_form(office, product("Mug"))(fields).status_code == 302
        assert stored() == ["products/IMG_1.jpg"]
        assert_bare(served(office, "products/IMG_1.jpg"))
        chores.work_off()
        assert len(stored()) == 2
        for each in stored():
            assert_bare(served(office, each))
            assert_upright(served(office, each))

    def test_the_logo(self, office, name, kind):
        url = f"/admin/core/shop/{Shop.current().pk}/change/"
        drawn = office.get(url)
        assert ".heic" in drawn.text
        fields = Form(drawn).values | {"logo": SimpleUploadedFile(name, photograph(kind))}
        assert office.post(url, fields).status_code == 302
        assert stored() == [Shop.current().logo.name] == ["shop/IMG_1.jpg"]
        assert_bare(served(office, "shop/IMG_1.jpg"))

    def test_a_link(self, office, old_shop, name, kind):
        old_shop.files[f"/{name}"] = photograph(kind)
        links = [f"{old_shop.origin}/{name}"]
        services.create_product({"name": "Mug"}, [{"regular_price": 100}], links)
        chores.copy_soon(Picture.objects.all())
        chores.work_off()
        assert [each.rpartition(".")[2] for each in sorted(stored(), key=len)] == ["jpg", "webp"]
        for each in stored():
            assert_bare(served(office, each))
            assert_upright(served(office, each))


def test_a_file_that_code_stored_is_stripped_as_it_is_sized(db):
    Picture.objects.create(product=product("Mug"), file=ContentFile(photograph(), "mug.jpg"))
    chores.size_soon(Picture.objects.all())
    chores.work_off()
    assert Picture.objects.exclude(sized="").get().file.name == "products/mug.jpg"
    assert_bare(default_storage.open("products/mug.jpg").read())


def test_a_damaged_heic_is_refused():
    with pytest.raises(Invalid, match="undamaged"):
        metadata.strip(image(kind="HEIF")[:-20])
