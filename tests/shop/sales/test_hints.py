import pytest

from shop.sales import selection
from tests.shop.sales.shelf import category, page, product

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]


@pytest.fixture(autouse=True)
def shirts(db):
    sizes = [("L", 5200), ("S", 4800), ("M", 4800)]
    variants = [{"options": f"Size: {size}", "regular_price": p, "stock": 0} for size, p in sizes]
    product("Blue Shirt", *variants, categories=[category("Tops")])
    product("Mug", 900, categories=[category("Kitchen")])
    product("Blue Draft Shirt", {"options": "Size: Secret", "regular_price": 1}, status="draft")


def test_a_model_that_misspells_a_value_is_told_those_that_exist(api):
    reply = api().get("/api/v1/products/", {"q": "blue shirt", "options": "Size: medium"}).json()
    assert reply["results"] == []
    assert reply["note"] == "We have none in Size: medium. They come in Size: S, M, L."


@pytest.mark.parametrize(
    ("q", "filters", "said"),
    [
        ("shirt", {"options": {"Talla": ["M"]}}, "They come in Size: S, M, L."),
        ("mug", {"options": {"Size": ["M"]}}, "They have no options."),
        (
            "shirt",
            {"max_price": 2000},
            "We have none for $20.00 or less. They cost from $48.00 to $52.00.",
        ),
        ("a mug under $5", {}, "They cost $9.00."),
        ("shirt", {"in_stock": True}, "We have none in stock."),
        ("", {"on_sale": True}, "We have none on sale."),
        ("", {"category": "kitchen", "min_price": 5000}, "They cost $9.00."),
        ("shirt", {"category": "kitchen"}, "This category has none, but others do."),
        ("shrit", {"in_stock": True}, "Read “shrit” as “shirt”. We have none in stock."),
    ],
)
def test_the_note_names_the_filter_and_what_exists(q, filters, said):
    found = page(q, **filters)
    assert found.rows == []
    assert said in found.note


def test_filters_are_not_blamed_for_what_the_shop_lacks():
    assert page("laptop", in_stock=True).note == "Nothing here matches “laptop”."
    assert page(category=category("Empty").slug, in_stock=True).note == ""
    assert page("shirt", offset=20, max_price=10_000).note == ""


def test_the_prices_are_those_of_every_match(monkeypatch):
    monkeypatch.setattr(selection, "FACET_SAMPLE", 1)
    assert "from $9.00 to $52.00" in page(max_price=1).note


def test_the_note_stays_short():
    product("Bolt", *({"options": f"Length: {n} {'m' * 200}"} for n in range(100)))
    assert len(page("bolt", options={"Length": ["x" * 255]}).note) < 1100
