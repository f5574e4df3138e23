"""With the real embedding model, on the demo and on a real shop's export."""

import pytest
from django.conf import settings as shop_settings
from django.db import transaction
from django.test import override_settings

from agentcore import load_embedding_model
from shop.content import policies
from shop.content.models import Policy
from shop.demo import catalogue
from shop.reviews import questions
from shop.sales import importing, services
from shop.sales.models import Product, Synonyms
from shop.sales.search import vectors
from tests.shop import factories as make
from tests.shop.sales.shelf import names, page, product

pytestmark = pytest.mark.django_db


@pytest.fixture(scope="module", autouse=True)
def model():
    if not load_embedding_model():
        pytest.skip("The embedding model is not on this machine.")
    with override_settings(SHOP_SEARCH_MODEL="Xenova/all-MiniLM-L6-v2"):
        yield


def embed_all():
    while vectors.make_some():
        pass


@pytest.fixture(scope="class")
def kept_for_the_class(django_db_setup, django_db_blocker):
    """Embedding a catalogue takes seconds."""
    with django_db_blocker.unblock(), transaction.atomic():
        yield
        transaction.set_rollback(True)


def test_the_shop_shares_the_model_that_ranks_tools():
    assert shop_settings.SHOP_SEARCH_MODEL and vectors.model() is load_embedding_model()


@pytest.fixture(scope="class")
def demo(kept_for_the_class):
    catalogue.load()
    embed_all()


@pytest.mark.usefixtures("demo")
class TestTheDemo:
    @pytest.mark.parametrize(
        ("q", "first"),
        [
            ("something to boil water in", "Stovetop Kettle"),
            ("flashlight", "Camp Lantern"),
            ("hiking boots instructions", "Ridge Hiking Boots"),
        ],
    )
    def test_a_need_finds_what_meets_it_with_a_note(self, q, first):
        found = page(q)
        assert (found.rows[0].name, found.outcome) == (first, "near")
        assert found.note.endswith("These are the closest we have.")

    def test_a_rainy_hike_finds_rain_gear(self):
        found = set(names("something for a rainy hike")[:6])
        assert len(found & {"Storm Umbrella", "Rubber Rain Boots", "Harbour Rain Jacket"}) >= 2

    def test_a_gift_keeps_to_its_price(self):
        rows = page("gift for dad under 50").rows
        assert len(rows) >= 3 and all(row.price <= 5000 for row in rows)

    def test_two_things_are_both_found(self):
        assert {"Ridge Hiking Boots", "Roll-Top Backpack"} <= set(
            names("hiking boots backpack")[:3]
        )

    def test_a_size_that_is_not_made_is_said_to_be(self):
        note = page("boots size 14").note
        assert note == "We have none in size 14. They come in 38, 39, 40, 41, 42, 43, 44, 45."

    def test_the_cheapest_jacket_is_the_cheapest_of_the_jackets(self):
        assert [row.price for row in page("cheapest jacket").rows] == [7400, 10800, 11800]

    def test_meaning_does_not_pad_out_what_the_words_found(self):
        assert names("I need a blue shirt") == ["Blue Oxford Shirt"]
        assert set(names("a jacket without a hood")) == {"Canvas Chore Jacket", "Quilted Vest"}

    def test_a_skirt_is_never_a_shirt(self):
        assert [name for name in names("skirt") if "Shirt" in name] == []

    @pytest.mark.parametrize("q", ["dog food", "iphone charger", "guitar strings", "asdfgh"])
    def test_what_is_like_nothing_here_finds_nothing(self, q):
        assert (names(q), page(q).note) == ([], f"Nothing here matches “{q}”.")

    @pytest.mark.parametrize(
        "q", ["washing machine", "coffee table", "garden hose", "a blue laptop"]
    )
    def test_what_only_shares_words_with_the_catalogue_has_a_note(self, q):
        assert page(q).outcome != "found" and page(q).note

    @pytest.mark.parametrize("q", ["a laptop", "a blue laptop", "a red laptop for women"])
    def test_other_words_do_not_make_up_for_a_thing_that_no_product_mentions(self, q):
        for bag in Product.objects.filter(tags__contains="laptop"):
            services.change_product(bag.pk, {"status": "draft"})
        assert (names(q), page(q).note) == ([], f"Nothing here matches “{q}”.")

    def test_each_product_comes_first_for_its_name(self):
        for name in names(limit=100):
            assert (names(name)[0], page(name).note) == (name, "")

    def test_similar_products_are_of_a_kind(self):
        boots = Product.objects.get(name="Ridge Hiking Boots").pk
        alike = names(ids=vectors.similar(boots, 3))
        assert len(alike) == 3 and "Ridge Hiking Boots" not in alike
        assert all(name.endswith(("Boots", "Shoes", "Socks")) for name in alike)


@pytest.fixture(scope="class")
def snow_shop(kept_for_the_class, shared):
    with importing.check(shared / "data" / "stores" / "shopify-snowdevil.csv") as checked:
        checked.write()
    embed_all()


@pytest.mark.usefixtures("snow_shop")
class TestARealShop:
    @pytest.mark.parametrize(
        ("q", "kind"),
        [
            ("winter hat", "Beanies"),
            ("mittens", "Gloves"),
            ("something to keep my hands warm", "Gloves"),
            ("burtn cartell bindings", "Snowboard Bindings"),
            ("rosignol soul7", "Skis"),
            ("cheapest snowboard", "Snowboards"),
            ("cheapest ski boots", "Ski Boots"),
        ],
    )
    def test_the_first_three_are_of_the_kind_that_is_meant(self, q, kind):
        first = Product.objects.filter(pk__in=[row.id for row in page(q, limit=3).rows])
        assert [str(each.categories.get()) for each in first] == [kind] * 3


def test_a_synonym_tells_the_model_what_a_word_means():
    product("Wool Scarf")
    product("Teapot")
    embed_all()
    Synonyms.objects.create(words="snoodle, neck warmer")
    assert names("snoodle") == ["Wool Scarf"]


@pytest.mark.parametrize(
    ("question", "heading"),
    [
        ("delivery time dispatch", "In the United States"),
        ("is there a guarantee?", "Warranty"),
        ("my package never showed up", "Lost or late parcels"),
    ],
)
def test_policies_are_found_by_meaning(question, heading):
    for path in (catalogue.FOLDER / "policies").glob("*.md"):
        title, _, body = path.read_text().removeprefix("# ").partition("\n")
        Policy.objects.create(title=title, slug=path.stem, body=body)
    found = policies.search(question)
    assert heading in [passage.heading for passage in found]
    assert found[0].policy != "Privacy"


def test_answered_questions_are_found_by_meaning(api):
    mug, asker = product("Mug"), make.customer()
    for text, answer in [
        ("Is it dishwasher safe?", "Yes."),
        ("Who made it?", "A potter in Leeds."),
    ]:
        questions.answer(questions.ask(asker, mug.pk, text).pk, answer, None)
    questions.ask(asker, mug.pk, "How do I clean it?")

    reply = api().get(f"/api/v1/products/{mug.pk}/questions/", {"q": "do I wash it by hand"})

    assert [row["text"] for row in reply.json()["results"]] == ["Is it dishwasher safe?"]
