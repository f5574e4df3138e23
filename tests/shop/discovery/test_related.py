"""Similar products."""

import pytest

from shop.discovery import related
from shop.sales import stock
from shop.sales.models import Product
from shop.sales.search import vectors
from tests.shop.sales.shelf import category, product

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]


def like(made):
    return [row.name for row in related.similar(made.pk, 3)]


def test_without_vectors_its_category_counts_most_then_its_words_and_the_rest_stay_out():
    jackets = [category("Jackets")]
    storm = product("Storm Shell", brand="Acme", categories=jackets)
    product("Winter Shell", categories=jackets)
    product("Parka", categories=jackets)
    product("Beanie", brand="Acme")
    product("Teapot")
    assert like(storm) == ["Winter Shell", "Parka", "Beanie"]


def test_with_vectors_the_nearest_come_first(monkeypatch):
    kettle, pot, urn = (product(name) for name in ("Kettle", "Teapot", "Urn"))
    monkeypatch.setattr(vectors, "similar", lambda pk, limit: [pot.pk, urn.pk])
    assert like(kettle) == ["Teapot", "Urn"]


def test_stock_status_and_prices_are_never_stale():
    mug, *others = (product(f"Mug {name}") for name in "abcde")
    assert like(mug) == ["Mug e", "Mug d", "Mug c"]
    stock.count({others[3].variants.get().pk: 0})
    Product.objects.filter(pk=others[2].pk).update(status="draft")
    others[0].variants.update(regular_price=777)
    assert [(row.name, row.price) for row in related.similar(mug.pk, 3)] == [
        ("Mug c", 1000),
        ("Mug b", 777),
    ]


def test_a_product_with_no_words_or_no_like_has_no_such_section(client):
    made = product("★", handle="star")
    product("Teapot")
    assert "Similar products" not in client.get(f"{made.get_absolute_url()}related/").text


@pytest.mark.parametrize("name", ["similar", "bought-together"])
def test_a_draft_has_no_related_products_to_give_it_away(api, name):
    draft = product("Secret mug", status="draft")
    for pk in (draft.pk, 10**30):
        assert api().get(f"/api/v1/products/{pk}/{name}/").status_code == 404
