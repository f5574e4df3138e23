import pytest
from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from PIL import Image

from shop.content import home
from shop.content.models import Look, Menu, Section
from shop.core import theme
from shop.core.models import Shop
from shop.sales import services
from shop.sales.models import Product
from tests.shop.sales.pictures.conftest import PLACE, photograph, served, stored
from tests.shop.sales.shelf import category, product
from tests.shop.sales.test_admin import picture
from tests.shop.storefront.visitor import Page, Visitor

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]


def main():
    return Page(Visitor().open("/").html.partition("<main")[2].partition("</main")[0])


def pictured(name, **fields):
    made = product(name, **fields)
    made.pictures.create(link=f"https://pictures.example/{made.handle}.png")
    return services.change_product(made.pk, {})


def test_the_standard_page_shows_new_products_and_categories_that_have_any(office):
    assert "shelves are being filled" in main().text
    pictured("Lamp", categories=[category("Lamps", category("Home"))]), category("Empty")

    standard = main()
    assert {"/categories/home/", "/products/lamp/"} <= set(standard.links)
    assert "Empty" not in standard.text

    office.post("/admin/content/section/start/"), office.post("/admin/content/section/start/")
    assert (main().text, Section.objects.count()) == (standard.text, 4)


def test_the_owners_sections_show_in_their_order_with_what_is_on_sale(tab):
    skis = category("Skis")
    first, second, draft = (product(name) for name in ("First", "Second", "Hidden"))
    product("Racer", categories=[skis]), product("Unasked")
    chosen = {f"items-{at}-product": x.pk for at, x in enumerate([second, draft, first])}
    for kind, typed in {
        "hero": {"heading": "Snow", "button": "Go", "address": "Skis"},
        "chosen": {"heading": "Picks", "items-TOTAL_FORMS": 3, **chosen},
        "newest": {"category": skis.pk},
        "text": {"heading": "Later", "is_shown": []},
    }.items():
        assert tab(f"content/section/add/?kind={kind}").save(typed).saved, kind
    services.set_status([draft.pk], Product.Status.DRAFT)

    assert main().links == [
        *("/categories/skis/", "/products/", "/products/second/", "/products/first/"),
        *("/categories/skis/", "/products/racer/"),
    ]
    assert "Later" not in main().text

    services.delete_categories([skis.pk])
    assert main().links == ["/products/", "/products/", "/products/second/", "/products/first/"]


def test_a_button_must_lead_somewhere_and_the_page_has_an_end(tab, monkeypatch):
    told = tab("content/section/add/?kind=hero").save({"button": "Go"})
    assert "Say where the button leads" in told.text

    monkeypatch.setattr(home, "MAX_SECTIONS", 0)
    told = tab("content/section/add/").save({"heading": "Kept"})
    assert ("has room for" in told.text, told.values["heading"]) == (True, ["Kept"])


def test_items_and_links_cost_no_queries_even_after_an_edit():
    Shop.current()
    menu, home_ = Menu.objects.create(place="header"), category("Home")
    sections = {kind: Section.objects.create(kind=kind) for kind in Section.Kind}

    def costs(more):
        for number in more:
            kind = category(f"Kind {number}", home_)
            thing = pictured(f"Thing {number}", categories=[kind])
            sections["chosen"].items.create(product=thing)
            sections["categories"].items.create(category=kind)
            menu.links.create(to_product=thing), menu.links.create(to_category=kind)
            Section.objects.create(kind="text", to_product=thing)
        cache.clear()
        counts = []
        for path in ("/", "/", "/policies/"):
            with CaptureQueriesContext(connection) as run:
                Visitor().open(path)
            counts.append(len(run))
        return counts

    few = costs([0])
    assert (costs(range(1, 10)), few[1:]) == (few, [2, 0])


def test_a_picture_is_stored_in_sizes_without_its_place_and_goes_with_its_section(tab, later):
    photo = SimpleUploadedFile("holiday.jpg", photograph())
    told = tab("content/section/add/?kind=hero").save({"picture": photo, "button": "Go"})
    assert stored() == []
    assert told.save({"address": "/"}).saved

    [name] = stored()
    assert name.endswith("-60x120/60.webp") and name in main().html
    assert PLACE.encode() not in served(Visitor().client, name)

    tab(f"content/section/{Section.objects.get().pk}/change/").save({"picture": picture()})
    later()
    assert stored() == [Section.objects.get().picture.name] != [name]
    Section.objects.all().delete()
    later()
    assert stored() == []


def test_the_look_is_on_every_page_at_once(tab, client):
    typed = {"colour": "#aa0011", "corners": "square", "heading_font": "slab", "logo": picture()}
    typed |= {"favicon": picture("icon.jpg", "JPEG"), "announcement": "Open on Sunday"}
    assert tab("content/look/").save(typed).saved
    assert tab("content/look/").save({"footer": "dark"}).saved

    page, icon = Visitor().open("/accounts/login/"), Look.objects.get().favicon
    hrefs = [given["href"] for tag, given in page.elements if tag == "link"]
    css = client.get(next(each for each in hrefs if each.startswith("/theme/"))).text
    assert all(each in css for each in ("--accent:#aa0011", "--radius:0px", "--serif:Rockwell"))
    assert "Open on Sunday" in page.text and Shop.current().logo.url in page.html
    assert icon.url in hrefs and client.get("/favicon.ico").url == icon.url
    with Image.open(icon) as image:
        assert (image.format, image.size) == ("PNG", (192, 192))


def test_the_stylesheet_holds_nothing_from_its_address(client):
    assert client.get("/theme/112233.css?corners=}a{&x=1").text == theme.stylesheet("112233")
