import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from shop.discovery.suggestions import suggest
from shop.sales import stock
from shop.sales.categories import Tree
from shop.sales.models import Summary
from tests.shop.sales.shelf import category, product

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]


def offered(text):
    found = suggest(text, Tree())
    return found.phrases, *([x.name for x in xs] for xs in (found.categories, found.products))


@pytest.fixture
def shelf():
    product("Rain Jacket", categories=[category("Jackets", category("Outerwear"))])
    product("Wool Jacket", {"sku": "WJ-150"}, brand="Børge")
    product("Crème Jar", tags="skincare")
    product("Jade Prototype", status="draft", categories=[category("Jade")])
    product("蓝色衬衫", handle="shirt")


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("JAC", (["jacket"], ["Jackets"], ["Wool Jacket", "Rain Jacket"])),
        ("wool ja", (["wool jacket"], [], ["Wool Jacket"])),
        ("crem", (["crème"], [], ["Crème Jar"])),
        ("bor", (["børge"], [], ["Wool Jacket"])),
        ("wj-1", ([], [], ["Wool Jacket"])),
        ("衬", ([], [], ["蓝色衬衫"])),
        ("outer", (["outerwear"], ["Outerwear"], ["Rain Jacket"])),
        ("skincare", ([], [], ["Crème Jar"])),
        ("wool jakcet", ([], [], ["Wool Jacket"])),
        ("j", ([], [], [])),
        ("wool laptop", ([], [], [])),
    ],
)
def test_what_is_typed_is_completed_from_what_is_on_sale(shelf, typed, expected):
    assert offered(typed) == expected


@pytest.mark.parametrize("typed", ["jad", "jade", "proto"])
def test_a_draft_lends_no_word_product_or_category(shelf, typed):
    assert offered(typed) == ([], [], [])


def test_best_sellers_come_first_unless_they_are_sold_out():
    gone, liked, _new = (product(f"Mug {name}") for name in "abc")
    Summary.objects.filter(pk__in=[gone.pk, liked.pk]).update(sold=5)
    stock.count({gone.variants.get().pk: 0})
    assert offered("mu")[2] == ["Mug b", "Mug c", "Mug a"]


def test_the_page_gives_markup_as_text_and_the_api_the_same_product(client):
    product("<b>Mug</b>", 1250)
    page = client.get("/suggestions/", {"q": "mu"}).text
    assert "&lt;b&gt;Mug" in page and "<b>" not in page and "$12.50" in page
    [row] = client.get("/api/v1/products/suggestions/", {"q": "mu"}).json()["products"]
    assert (row["name"], row["price"]) == ("<b>Mug</b>", "12.50")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(typed=st.text(max_size=120) | st.text("ja \x00\"'*%_-́", max_size=6))
def test_no_text_breaks_it(shelf, client, typed):
    assert client.get("/suggestions/", {"q": typed}).status_code == 200
