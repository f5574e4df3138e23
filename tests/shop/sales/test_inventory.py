import pytest

from shop.sales import inventory, services
from shop.sales.models import Product
from shop.sales.search import fulltext
from tests.shop import factories
from tests.shop.sales.shelf import category, product

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]


def found(text):
    return [each.name for each in inventory.search(Product.objects.order_by("pk"), text)]


@pytest.mark.parametrize(
    "text",
    [
        "crè",
        "CREME mugs",
        "acme",
        "t-mug",
        "old-handle",
        "sk-15",
        "sk150m",
        "150",
        "gone-1",
        "杯子",
    ],
)
def test_staff_find_a_draft_by_the_start_of_any_word(text):
    variants = {"sku": "SK-150M"}, {"sku": "GONE-1", "options": "Size: S", "is_active": False}
    name = "Crème T-Mug 蓝色杯子"
    product(name, *variants, brand="Acme", handle="old-handle", status="draft")
    product("Other Mug", {"sku": "SK-250M"})
    assert found(text) == [name]


@pytest.mark.parametrize("text", ["mug hat", "%", "\x00", "x" * 500, "sk-2"])
def test_every_word_must_match(text):
    product("Mug", {"sku": "SK-1"}), product("Hat 2")
    assert found(text) == []


def test_more_matches_than_are_listed_at_once_are_all_found(monkeypatch):
    monkeypatch.setattr(fulltext, "MANY", 2)
    assert [product(f"Mug {number}").name for number in range(3)] == found("mu")


def test_search_follows_a_change():
    services.change_product(product("Mug", handle="a").pk, {"name": "Cup"})
    assert (found("mug"), found("cup"), found(" ")) == ([], ["Cup"], ["Cup"])


def test_the_list_of_categories_stops_counting_at_many(client, monkeypatch):
    monkeypatch.setattr(fulltext, "MANY", 2)
    big, small = category("Big"), category("Small")
    product("Mug", categories=[big, small]), [product("Hat", categories=[big]) for _ in range(2)]
    client.force_login(factories.owner())
    shown = client.get("/admin/sales/category/").text
    assert f'={big.pk}">2+<' in shown and f'={small.pk}">1<' in shown
