from io import BytesIO

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.template.loader import render_to_string
from django.test.utils import CaptureQueriesContext
from PIL import Image

from shop.core.pictures import checks
from shop.sales import index
from shop.sales.models import Picture
from shop.sales.pictures import chores, sizes
from tests.shop.sales.pictures.conftest import image
from tests.shop.sales.shelf import product


def scaled(data):
    with checks.opened(BytesIO(data), enough=sizes.WIDTHS[-1]) as opened:
        return [Image.open(BytesIO(each)) for each in sizes.scale(opened).values()]


@pytest.mark.parametrize(
    ("size", "made"),
    [
        ((4000, 3000), [(1600, 1200), (800, 600), (400, 300), (200, 150)]),
        ((500, 500), [(500, 500), (400, 400), (200, 200)]),
        ((1, 1), [(1, 1)]),
        ((3000, 1), [(1600, 1), (800, 1), (400, 1), (200, 1)]),
        ((100, 20_000), [(16, 3200)]),
    ],
)
def test_sizes_keep_the_shape_and_never_enlarge(size, made):
    assert [each.size for each in scaled(image(size, "JPEG"))] == made


def test_a_photograph_is_turned_upright_and_loses_its_notes():
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = 6, "The photographer's home"
    [made] = scaled(image((120, 60), "JPEG", exif=exif))
    assert (made.size, dict(made.getexif())) == ((60, 120), {})


@pytest.mark.parametrize(
    ("given", "pixel"),
    [
        ({"mode": "RGBA", "colour": (0, 0, 0, 0)}, (0, 0, 0, 0)),
        ({"mode": "P", "colour": 0, "kind": "GIF", "transparency": 0}, (0, 0, 0, 0)),
        ({"mode": "CMYK", "colour": (0, 255, 255, 0), "kind": "JPEG"}, (255, 0, 0, 255)),
        ({"mode": "I;16", "colour": 2**15}, (128, 128, 128, 255)),
        ({"mode": "1", "colour": 1}, (255, 255, 255, 255)),
        ({"kind": "AVIF", "colour": "red"}, (255, 0, 0, 255)),
    ],
)
def test_colours_and_transparency_survive(given, pixel):
    [made] = scaled(image(**given))
    assert made.convert("RGBA").getpixel((5, 5)) == pytest.approx(pixel, abs=6)


def test_an_animation_is_left_alone_but_a_phones_second_frame_is_no_animation():
    frames = {"save_all": True, "append_images": [Image.new("RGB", (64, 48), "red")]}
    assert scaled(image(kind="GIF", **frames)) == []
    assert len(scaled(image(kind="MPO", **frames))) == 1


@pytest.mark.parametrize(
    "url",
    [
        "/media/products/mug.svg",
        "https://old.example/mug.jpg",
        f"https://old.example/media/products/sized/{'a' * 24}-800x600/800.webp",
    ],
)
def test_drawings_and_links_pass_through(url):
    html = render_to_string("parts/thumb.html", {"image": url})
    assert f'src="{url}"' in html and "srcset" not in html


def test_pages_and_cards_offer_sizes_that_exist_with_no_extra_query(db, client, api):
    mug = product("Mug")
    Picture.objects.create(product=mug, file=ContentFile(image((900, 900)), "mug.png"))
    index.refresh([mug.pk])

    def drawn():
        with CaptureQueriesContext(connection) as queries:
            pages = [client.get(url).text for url in ("/products/", "/products/mug/")]
            data = api().get("/api/v1/products/").json()
            pages.append(render_to_string("cards/products.html", {"data": data}))
        return pages, len(queries)

    drawn()
    _pages, before = drawn()
    chores.size_soon(Picture.objects.all())
    chores.work_off()
    pages, after = drawn()

    offered = list(sizes.of(Picture.objects.get().url))
    assert [width for width, _url in offered] == [200, 400, 800, 900]
    for width, url in offered:
        assert Image.open(default_storage.open(url.removeprefix("/media/"))).width == width
        assert all(f"{url} {width}w" in page for page in pages)
    assert after == before
