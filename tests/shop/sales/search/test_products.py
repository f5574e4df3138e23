"""By words alone, as in a shop that has no embedding model."""

import pytest
from django.core.exceptions import ValidationError
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from shop.sales import importing, services
from shop.sales.models import Product, Synonyms
from shop.sales.search import fulltext, products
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
        ("the cheapest jacket", ["Rain Jacket", "Down Jacket"]),
        ("your most expensive jacket", ["Down Jacket", "Rain Jacket"]),
    ],
)
def test_a_request_finds_what_it_names(shop, q, found):
    assert (names(q), page(q).note, page(q).outcome) == (found, "", "found")


@pytest.mark.parametrize("typo", ["flanel", "flannle", "fllannel", "flannek", "lfannel"])
def test_one_slip_is_corrected_and_the_buyer_is_told(shop, typo):
    assert names(f"{typo} shirt")[0] == "Flannel Shirt"
    assert page(typo).note == f"Read “{typo}” as “flannel”."


@pytest.mark.parametrize(
    "q",
    [
        "a skirt",
        "shorts",
        "leggings",
        "I need a blue laptop",
        "a red laptop for women",
        "???",
        "%",
        "の",
    ],
)
def test_what_the_shop_does_not_sell_finds_nothing(shop, q):
    assert (names(q), page(q).outcome) == ([], "none")
    assert page(q).note.startswith("Nothing here matches")


@pytest.mark.parametrize(
    ("q", "first", "note"),
    [
        ("flanel shrit", "Flannel Shirt", "Read “flanel” as “flannel”. Read “shrit” as “shirt”."),
        ("flennal", "Flannel Shirt", "Read “flennal” as “flannel”."),
        ("harbuor", "Oxford Shirt", "Read “harbuor” as “harbour”."),
        ("jakcets", "Rain Jacket", "Read “jakcets” as “jacket”."),
    ],
)
def test_two_slips_and_a_slip_in_a_brand_are_corrected(shop, q, first, note):
    assert (names(q)[0], page(q).note) == (first, note)


@pytest.mark.parametrize(
    ("q", "first", "said"),
    [
        ("a purple shirt", "Flannel Shirt", "Nothing here mentions “purple”."),
        ("sofa instructions", "Linen Sofa", "Nothing here mentions “instructions”."),
        ("a red jacket for women", "Down Jacket", "Nothing matches every word."),
        ("OX-999", "Oxford Shirt", "Nothing here mentions “999”."),
    ],
)
def test_near_matches_say_so(shop, q, first, said):
    found = page(q)
    assert (found.rows[0].name, found.outcome) == (first, "near")
    assert found.note == f"{said} These are the closest we have."


def test_two_things_in_one_request_are_both_found(shop):
    assert set(names("a sofa and a beanbag")) == {"Beanbag", "Linen Sofa"}


@pytest.mark.parametrize("q", ["sony wh1000xm4", "WH-1000XM4", "sonywh 1000 xm4", "xm4 sony"])
def test_a_model_number_is_found_however_it_is_spaced(q):
    product("Sony WH-1000XM4 Headphones")
    product("Sony WH-1000XM5 Headphones")
    assert (names(q)[0], page(q).note) == ("Sony WH-1000XM4 Headphones", "")


@pytest.mark.parametrize("q", ["12oz mug", "12 ounce mugs", "mug, 12 oz."])
def test_a_unit_is_found_however_it_is_written(q):
    product("Mug 12oz")
    product("Mug 16oz")
    assert (names(q)[0], page(q).note) == ("Mug 12oz", "")


@pytest.mark.parametrize("sku", ["4006381333931", "tea-pot"])
def test_a_sku_comes_first_and_hides_no_name_that_has_it(sku):
    product("Kettle", {"sku": sku})
    product(f"Lid for {sku}")
    product("Tea")
    assert names(sku) == ["Kettle", f"Lid for {sku}"]


def test_a_whole_name_sets_no_limits():
    product("Toys under $20, on sale", 2500)
    assert names("toys under $20, on sale") == ["Toys under $20, on sale"]
    assert names("toys under $20") == []


@pytest.fixture
def boots():
    sizes = [("9", 5000), ("9.5", 6000), ("10", 7000)]
    product("Boots", *({"options": f"Shoe size: US {x}", "regular_price": p} for x, p in sizes))
    product("Rain Boots", {"options": "Size: Medium"}, {"options": "Size: X-Large"})


@pytest.mark.parametrize(
    ("q", "name", "price"),
    [
        ("boots size 9", "Boots", 5000),
        ("size 9.5 boots", "Boots", 6000),
        ("boots in M", "Rain Boots", 1000),
        ("boots, size XL please", "Rain Boots", 1000),
    ],
)
def test_a_size_in_the_words_is_a_filter(boots, q, name, price):
    [row] = page(q).rows
    assert (row.name, row.price, row.max_price, page(q).note) == (name, price, price, "")


def test_a_size_is_never_dropped_silently(boots):
    found = page("boots size 14")
    assert found.outcome == "near"
    assert found.note.startswith("We have none in size 14. They come in ")
    assert "US 9.5" in found.note
    assert page("boots size 10 under $60").note.startswith(
        "We have none in size 10, for $60.00 or less."
    )


def test_a_size_is_found_beyond_the_shortlist(monkeypatch):
    monkeypatch.setattr(products, "SHORTLIST", 1)
    monkeypatch.setattr(fulltext, "MANY", 2)
    for size in (14, 9, 9, 9):
        product(f"Boots, model {size * 100}", {"options": f"Size: {size}"})
    assert (names("boots size 14"), page("boots size 14").note) == (["Boots, model 1400"], "")


def test_a_size_may_be_part_of_the_name():
    product("Nappies, Size 4")
    product("Nappies, Size 5")
    assert (names("nappies size 4")[0], page("nappies size 4").note) == ("Nappies, Size 4", "")
    assert page("nappies size 9").note == "We have none in size 9."


def test_the_tighter_of_two_price_limits_holds(shop):
    assert names("jackets under $50", max_price=20_000) == ["Rain Jacket"]
    assert names("jackets under $200", max_price=5000) == ["Rain Jacket"]


def test_a_row_names_the_variant_that_was_asked_for():
    choices = [f"Colour: {colour}; Size: {size}" for colour in ("Rust", "Black") for size in "SM"]
    *_, black_s, black_m = product("Tee", *({"options": x} for x in choices)).variants.all()

    assert page("black tee in size M").rows[0].matched == black_m.pk
    assert page("black tee").rows[0].matched == black_s.pk
    assert page(options={"Colour": ["Black"], "Size": ["M"]}).rows[0].matched == black_m.pk
    assert page("tee").rows[0].matched is None


def test_only_what_fits_is_sorted_by_price():
    boards, boots = category("Snowboards"), category("Snowboard Boots")
    product("Ripcord", 30_000, categories=[boards])
    product("Loose Snowboard", 20_000)
    product("Invader", 9000, categories=[boots])
    product("Wax", 500, description="For any snowboard.")

    assert len(names("snowboard")) == 4
    assert names("cheapest snowboard") == ["Loose Snowboard", "Ripcord"]


def test_a_product_that_says_it_lacks_the_unwanted_thing_is_kept():
    product("Sugar-Free Chewing Gum with Mint")
    product("Sugar Gum")
    product("Gum")
    assert set(names("gum without sugar")) == {"Sugar-Free Chewing Gum with Mint", "Gum"}


def test_the_owners_synonyms_work_at_once_and_both_ways(shop):
    assert names("anorak") == []
    Synonyms.objects.create(words="Anorak, rain jacket")
    product("Blue Anorak")

    assert {"Blue Anorak", "Rain Jacket"} == set(names("anoraks")) == set(names("rain jacket")[:2])


@pytest.mark.parametrize("typed", ["sofa", "sofa, ", "sofa, three piece suite"])
def test_synonyms_that_could_not_work_are_refused(typed):
    with pytest.raises(ValidationError):
        Synonyms(words=typed).full_clean()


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
        ("我想买一件蓝色衬衫", ["蓝色纯棉衬衫", "白色衬衫"]),
        ("茶", ["抹茶入り緑茶"]),
        ("コットンのシャツはありますか", ["メンズコットンシャツ"]),
        ("ｼｬﾂ", ["メンズコットンシャツ"]),
        ("ぬいぐるみ", ["くまのぬいぐるみ"]),
        ("ズボン", []),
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
