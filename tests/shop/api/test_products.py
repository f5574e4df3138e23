from datetime import timedelta

import pytest
from django.utils import timezone

from tests.shop import factories
from tests.shop.sales.shelf import category, product

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]

URL = "/api/v1/products/"


def test_a_product_with_one_variant_can_be_bought_from_the_list(api):
    mug = product("Mug & <Saucer>", {"regular_price": 1250, "sale_price": 999})
    client = api(factories.customer())

    body = client.get(URL, {"q": "I need a mug"}).json()

    assert body == {
        "count": 1,
        "results": [
            {
                "id": mug.pk,
                "name": "Mug & <Saucer>",
                "url": "/products/mug-saucer/",
                "image": "",
                "price": "9.99",
                "regular_price": "12.50",
                "in_stock": True,
                "variant": mug.variants.get().pk,
            }
        ],
        "next": None,
        "currency": "USD",
    }
    cart = client.post("/api/v1/cart/items/", {"variant": body["results"][0]["variant"]})
    assert cart.json()["total"] == "9.99"


def test_a_product_with_a_choice_is_picked_from_its_detail(api):
    tomorrow = timezone.now() + timedelta(days=1)
    shirt = product(
        "Shirt",
        {"options": "Size: S", "stock": 0},
        {"options": "Size: M", "regular_price": 1200, "sale_price": 1, "sale_starts": tomorrow},
        {"options": "Size: L", "is_active": False},
        description="<p>Soft &amp; light</p>",
    )
    small, medium, _large = shirt.variants.all()

    [row] = api().get(URL).json()["results"]
    detail = api().get(f"{URL}{shirt.pk}/").json()

    assert (row["price"], row["max_price"], "variant" in row) == ("10.00", "12.00", False)
    assert detail["description"] == "Soft & light"
    assert [variant.pop("image") for variant in detail["variants"]] == ["", ""]
    assert detail["selected"] == medium.pk
    assert detail["variants"] == [
        {"id": small.pk, "options": {"Size": "S"}, "price": "10.00", "in_stock": False},
        {"id": medium.pk, "options": {"Size": "M"}, "price": "12.00", "in_stock": True},
    ]


def test_a_draft_is_hidden_from_staff_too(api):
    draft = product("Mug", status="draft")
    client = api(factories.owner())
    assert client.get(URL).json()["results"] == []
    assert client.get(f"{URL}{draft.pk}/").status_code == 404


def test_next_keeps_the_filters_and_the_order(api):
    tops = category("Tops")
    for price, size in [(300, "S"), (100, "M"), (200, "L"), (900, "M"), (400, "M")]:
        variant = {"regular_price": price, "options": f"Size: {size}"}
        product(f"Top {price}", variant, categories=[tops])
    product("Hat", {"regular_price": 100, "options": "Size: M"})
    query = "category=tops&options=Size:S;size:m&max_price=5&in_stock=true&sort=-price&limit=2"

    first = api().get(f"{URL}?{query}").json()
    second = api().get(first["next"]).json()

    prices = [row["price"] for row in first["results"] + second["results"]]
    assert (prices, second["next"]) == (["4.00", "3.00", "1.00"], None)


def test_an_empty_parameter_is_no_filter(api):
    product("Mug")
    empty = "q=&category=&min_price=&max_price=&options=&in_stock=&sort=&page=&limit="
    assert len(api().get(f"{URL}?{empty}").json()["results"]) == 1


def test_the_note_says_why_nothing_was_found(api):
    product("Blue Mug")
    body = api().get(URL, {"q": "blue laptop"}).json()
    assert (body["results"], body["note"]) == ([], "Nothing here matches “blue laptop”.")


@pytest.mark.parametrize(
    "query", ["category=nowhere", "options=M", "min_price=cheap", "sort=best", "q=%00", "limit=0"]
)
def test_a_bad_parameter_is_named(api, query):
    response = api().get(f"{URL}?{query}")
    assert response.status_code == 400
    assert response.json()["errors"][0]["attr"] == query.partition("=")[0]


@pytest.mark.parametrize("size", [1, 50])
def test_a_list_takes_the_same_queries_at_any_size(api, size, django_assert_num_queries):
    for number in range(size):
        product(f"Mug {number}", {"options": "Size: S"}, {"options": "Size: M"})
    for q, queries in [("", 2), ("mugs", 6)]:
        with django_assert_num_queries(queries):
            assert len(api().get(URL, {"q": q, "limit": 50}).json()["results"]) == size


def test_categories_come_in_the_order_of_their_tree(api):
    home = category("Home")
    category("Toys"), category("Lamps", home), category("Beds", home)
    rows = api().get("/api/v1/categories/").json()["results"]
    assert [(row["slug"], row["parent"]) for row in rows] == [
        ("home", None),
        ("beds", home.pk),
        ("lamps", home.pk),
        ("toys", None),
    ]
