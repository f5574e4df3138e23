import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from shop.sales import importing, services
from shop.sales.models import Product
from tests.shop.sales.shelf import category, names, page, product

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]


@pytest.fixture
def shop():
    product("Oxford Shirt", {"options": "Colour: Blue", "sku": "OX-100-B"}, brand="Harbour")
    product("Flannel Shirt", {"options": "Colour: Red", "sku": "FL-100-B"}, tags="tartan")
    product("Down Jacket", 9000, tags="women", description="<p>Keeps you <b>warm</b>.</p>")
    product("Rain Jacket", 4000, tags="men", description="Sheds water. Short hem, two pockets.")
    product("Table Lamp", categories=[category("Lamps", category("Lighting"))])
    product("Oak Side Table", description="On three legs.")
    product("Crème Brûlée Dish")
    product("Chef’s Knife")
    product("Beanbag")
    product("Linen Sofa")


@pytest.mark.parametrize(
    ("q", "found"),
    [
        ("I need a blue shirt", ["Oxford Shirt"]),
        ("do you have any warm jackets for women?", ["Down Jacket"]),
        ("Hi! I'd like 2 red shirts plase", ["Flannel Shirt"]),
        ("a jacket for my husband", ["Rain Jacket"]),
        ("jackets under $50", ["Rain Jacket"]),
        ("a jacket over 50.00, please", ["Down Jacket"]),
        ("a shirt, but not in blue", ["Flannel Shirt"]),
        ("a jacket without pockets", ["Down Jacket"]),
        ("harbour", ["Oxford Shirt"]),
        ("tartan", ["Flannel Shirt"]),
        ("lighting", ["Table Lamp"]),
        ("pocket", ["Rain Jacket"]),
        ("ox-100-b", ["Oxford Shirt"]),
        ("OX100B", ["Oxford Shirt"]),
        ("creme brulee dishes", ["Crème Brûlée Dish"]),
        ("chefs knives", ["Chef’s Knife"]),
        ("bean bag", ["Beanbag"]),
        ("sidetable", ["Oak Side Table"]),
        ("couch", ["Linen Sofa"]),
        ("tables", ["Oak Side Table", "Table Lamp"]),
        ("a sofa and a beanbag", ["Beanbag", "Linen Sofa"]),
    ],
)
def test_a_request_finds_what_it_names_and_no_more(shop, q, found):
    assert (names(q), page(q).note) == (found, "")


@pytest.mark.parametrize("typo", ["flanel", "flannle", "fllannel", "flannek", "lfannel"])
def test_one_slip_is_corrected_and_the_buyer_is_told(shop, typo):
    assert names(f"{typo} shirt") == ["Flannel Shirt"]
    assert page(typo).note == f"Read “{typo}” as “flannel”."


@pytest.mark.parametrize(
    "q",
    [
        "a skirt",
        "shorts",
        "leggings",
        "I need a blue laptop",
        "a red laptop for women",
        "table cloth",
        "a cover for my sofa",
        "sparkling water",
        "OX-999",
        "???",
        "%",
    ],
)
def test_what_the_shop_does_not_sell_finds_nothing(shop, q):
    assert names(q) == []


def test_near_misses_are_the_same_kind_of_thing_and_say_so(shop):
    assert names("a purple shirt") == ["Flannel Shirt", "Oxford Shirt"]
    assert page("a purple shirt").note == "Nothing matches “purple”. These match the rest."
    assert names("a red jacket for women") == ["Down Jacket"]
    assert "closest" in page("a red jacket for women").note


def test_the_story_before_a_request_is_not_the_thing_wanted(shop):
    assert names("I bought a sofa last year, and now I want a beanbag") == ["Beanbag"]
    assert names("My sofa is old. Do you sell blankets?") == []


def test_a_product_that_only_mentions_the_thing_does_not_stand_in_for_it():
    product("Day Backpack", tags="laptop")
    product("Tent", tags="hiking, backpacking", description="Fits in a backpack.")
    assert names("a backpack for hiking") == names("hiking bakpack") == ["Day Backpack"]
    assert names("gaming laptop") == []
    assert names("a hike") == ["Tent"]


def test_a_denial_inside_a_name_excludes_nothing():
    product("Doctors Without Borders Mug")
    assert names("doctors without borders") == ["Doctors Without Borders Mug"]


def test_a_request_that_names_nothing_lists_everything(shop):
    assert names("what do you sell?") == names()


def test_a_name_made_of_filler_is_found():
    product("The One")
    product("Kettle")
    assert names("the one") == ["The One"]


def test_the_exact_name_comes_first_and_a_description_last():
    product("Hoodie")
    product("Hoodie with Logo", tags="hoodie", description="A hoodie among hoodies.")
    product("Scarf", description="Hoodie, hoodie, hoodie.")
    assert names("hoodies") == ["Hoodie", "Hoodie with Logo", "Scarf"]


def test_a_withdrawn_products_words_are_not_offered_as_corrections():
    services.change_product(product("Zeppelin").pk, {"status": "draft"})
    assert page("zepelin").note == "Nothing here matches “zepelin”."


@pytest.mark.parametrize(
    ("q", "found"),
    [
        ("衬衫", ["白色衬衫", "蓝色纯棉衬衫"]),
        ("我想买一件蓝色衬衫", ["蓝色纯棉衬衫"]),
        ("蓝色电脑", []),
        ("茶", ["抹茶入り緑茶"]),
        ("コットンのシャツはありますか", ["メンズコットンシャツ"]),
        ("ｼｬﾂ", ["メンズコットンシャツ"]),
        ("ぬいぐるみ", ["くまのぬいぐるみ"]),
        ("コート", []),
        ("셔츠", ["린넨셔츠"]),
    ],
)
def test_names_without_spaces_are_found(q, found):
    for name in ["蓝色纯棉衬衫", "白色衬衫", "抹茶入り緑茶", "린넨셔츠"]:
        product(name)
    for name in ["メンズコットンシャツ", "くまのぬいぐるみ", "プリーツスカート"]:
        product(name)
    assert names(q) == found


def test_a_spanish_shop_reads_spanish(settings):
    settings.LANGUAGE_CODE = "es"
    product("Pantalón azul")
    product("Camisa azul")
    assert names("Hola, busco unos pantalones azules por menos de 20 €") == ["Pantalón azul"]
    assert names("necesito un ordenador azul") == []


def test_a_shop_in_a_language_with_no_stemmer_still_searches(settings):
    settings.LANGUAGE_CODE = "vi"
    product("Đèn bàn")
    assert names("den") == ["Đèn bàn"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.characters(), max_size=80) | st.text("abs 1.,-$'%{}under茶シの", max_size=500))
def test_any_text_can_be_searched_for(shop, q):
    assert set(names(q)) <= set(names())


@pytest.mark.parametrize("file", ["shopify-apparel", "shopify-home-and-garden", "woocommerce"])
def test_each_product_of_a_real_catalogue_comes_first_for_its_name(shared, file):
    with importing.check(shared / "data" / "catalogues" / f"{file}.csv") as plan:
        plan.write()
    listed = names(limit=100)

    assert len(listed) == Product.objects.filter(status="active").count() > 10
    for name in listed:
        assert names(name)[0] == names(f"Do you have the {name.lower()}?")[0] == name
