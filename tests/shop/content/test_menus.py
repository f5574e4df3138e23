import pytest
from hypothesis import given
from hypothesis import strategies as st

from shop.content import links
from shop.content.models import Menu, MenuLink, Page, Policy
from shop.core.errors import Invalid
from shop.sales import services
from shop.sales.models import Category, Product
from shop.storefront import layout
from tests.shop.sales.shelf import category, product
from tests.shop.storefront.visitor import Visitor

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]


def header():
    def drawn(link):
        return (str(link.label), link.url, *map(drawn, link.children))

    return [*map(drawn, layout.current().header_menu)]


@pytest.fixture
def arrange(tab):
    def save(*rows, place="header"):
        tab("content/menu/")
        page = tab(f"content/menu/{Menu.objects.get(place=place).pk}/change/")
        typed = {"links-TOTAL_FORMS": len(rows)}
        for at, row in enumerate(rows):
            typed |= {f"links-{at}-{name}": value for name, value in row.items()}
        return page.save(typed)

    return save


def test_all_of_twelve_top_categories_are_in_the_header_in_the_owners_order(tab):
    tops = [category(f"Kind {letter}") for letter in "ABCDEFGHIJKL"]
    assert tab(f"sales/category/{tops[-1].pk}/change/").save({"position": "1"}).saved

    html = Visitor().open("/policies/").html.partition("<main")[0]

    places = [html.index(f'href="{each.get_absolute_url()}"') for each in [tops[-1], *tops[:-1]]]
    assert places == sorted(places)


def test_a_link_follows_its_target_and_goes_while_that_is_hidden(arrange):
    boots, mug = category("Boots"), product("Mug")
    about = Page.objects.create(title="About", handle="about")
    terms = Policy.objects.create(title="Terms", slug="terms", body="Words")
    typed = ["boots", "/products/mug", "/pages/about/", "Terms"]
    assert arrange(*({"address": each} for each in typed), {"address": "/products/"}).saved

    services.change_category(boots.pk, {"slug": "wellies", "name": "Wellies"})
    services.change_product(mug.pk, {"handle": "cup"})
    about.handle, terms.slug = "us", "rules"
    about.save(), terms.save()
    assert header()[:4] == [
        ("Wellies", "/categories/wellies/"),
        ("Mug", "/products/cup/"),
        ("About", "/pages/us/"),
        ("Terms", "/policies/rules/"),
    ]

    about.is_published = terms.is_published = False
    about.save(), terms.save(), services.delete_categories([boots.pk])
    assert len(header()) == 2
    services.set_status([mug.pk], Product.Status.DRAFT)
    assert header() == [("All products", "/products/")]
    services.set_status([mug.pk], Product.Status.ACTIVE)
    assert header()[0] == ("Mug", "/products/cup/")


def test_links_under_a_draft_stay_and_do_not_give_its_title_away(arrange):
    Page.objects.create(title="Secret", handle="secret", is_published=False)
    below = {"address": "/products/", "is_nested": "on"}
    arrange({"address": "Secret"}, below, {"label": "More"}, below, {"label": "Empty"})

    everything = ("All products", "/products/")
    assert header() == [everything, ("More", "", everything)]


def test_the_footer_has_columns_and_never_loses_the_policies(arrange):
    Policy.objects.create(title="Terms", slug="terms", body="Words")
    below = {"address": "help@example.com", "is_nested": "on"}
    arrange({"address": "example.com/us"}, {"label": "Help"}, below, place="footer")

    footer = Visitor().open("/").html.partition("<footer")[2]

    assert [str(each.label) for each in layout.current().footer_columns] == ["Links", "Help"]
    for url in ("https://example.com/us", "mailto:help@example.com", "/policies/terms/"):
        assert f'href="{url}"' in footer
    assert footer.count('href="/pages/contact/"') == 1


def test_starting_from_the_standard_menu_changes_nothing_that_shoppers_see(tab):
    category("Lamps", category("Home")), category("Home", category("Sale"))
    before = header()
    tab("content/menu/")

    for _ in range(2):
        assert tab(f"content/menu/{Menu.objects.get(place='header').pk}/do/start/").save().saved

    assert (header(), MenuLink.objects.count()) == (before, 5)


@pytest.mark.parametrize(
    "typed",
    ["javascript:alert(1)", "//other.example", "/\\other.example", "/pages/none", "data:,x", "Mug"],
)
def test_what_is_no_one_address_is_refused_and_the_form_is_kept(arrange, typed):
    product("Mug"), category("Mug")
    told = arrange({"address": typed, "label": "Kept"})
    assert (told.saved, told.values["links-0-label"]) == (False, ["Kept"])


def test_a_link_is_always_to_the_shop_the_web_a_mailbox_or_a_phone():
    parts = ["/", "//", "\\", "\t", " ", ":", "@", "javascript", "https", "tel", "a.com", "pages"]

    @given(st.lists(st.sampled_from(parts), min_size=1, max_size=6).map("".join))
    def check(typed):
        try:
            links.point(row := MenuLink(), typed)
        except Invalid:
            return
        assert row.address.startswith(("/", "https://", "mailto:", "tel:")) or not typed.strip()
        assert not row.address.replace("\t", "").startswith(("//", "/\\"))

    check()


def test_the_box_suggests_the_shops_own_pages(office):
    product("Ski wax"), Category.objects.create(name="Skis", slug="skis"), product("Mug")
    found = office.get("/admin/content/menu/targets/", {"q": "ski"}).json()["results"]
    assert [url for url, _name in found] == ["/categories/skis/", "/products/ski-wax/"]
