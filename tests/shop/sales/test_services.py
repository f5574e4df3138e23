from datetime import timedelta

import pytest
from django.utils import timezone

from shop.core.errors import ShopError
from shop.jobs import services as jobs
from shop.sales import index, services, stock
from shop.sales.categories import Tree
from shop.sales.models import Product
from tests.shop.sales.shelf import category, names, product

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]

DAY = timedelta(days=1)


def refused(action, *arguments, **fields):
    with pytest.raises(ShopError) as refusal:
        action(*arguments, **fields)
    return refusal.value.code


def test_a_handle_is_made_from_the_name_and_is_unique():
    made = [product(name).handle for name in ["Tea Pot", "Tea pot!", "茶壶", "???"]]
    assert made == ["tea-pot", "tea-pot-2", "茶壶", "product"]
    assert refused(product, "Other", handle="tea-pot") == "slug_taken"


def test_variants_on_sale_must_differ_whatever_their_case_and_order():
    twins = {"options": "Size: M; Fit: Slim"}, {"options": "fit: slim; size: m"}
    assert refused(product, "Shirt", *twins) == "variants_alike"
    assert not Product.objects.exists()

    retired = product("Shirt", twins[0], twins[1] | {"is_active": False}).variants.last()
    assert refused(services.change_variant, retired.pk, {"is_active": True}) == "variants_alike"


@pytest.mark.parametrize("typed", ["M", "Size:", ": M", "Size: M; size: L", "Size: " + "M" * 256])
def test_options_need_one_value_for_each_name(typed):
    assert refused(product, "Shirt", {"options": typed}) == "bad_options"


def test_a_sale_must_be_lower_and_end_after_it_starts():
    now = timezone.now()
    assert refused(product, "Mug", {"sale_price": 1000}) == "sale_not_lower"
    assert refused(product, "Mug", {"sale_starts": now, "sale_ends": now}) == "sale_ends_early"


def test_a_new_sale_does_not_inherit_the_end_of_an_old_one():
    mug = product("Mug", {"sale_price": 500, "sale_ends": timezone.now() - DAY}).variants.get()
    assert services.change_variant(mug.pk, {"sale_price": 700}).price == 700


def test_saving_a_variant_never_writes_its_stock():
    stale = product("Mug", {"stock": 5}).variants.get()
    stock.count({stale.pk: 2})
    stale.sku = "MUG"

    services.store_variant(stale)

    stale.refresh_from_db()
    assert (stale.sku, stale.stock, sum(move.change for move in stale.moves.all())) == ("MUG", 2, 2)


def test_a_category_cannot_move_inside_itself():
    home = category("Home")
    lamps = category("Lamps", category("Lighting", home))
    for parent in (home, lamps):
        assert refused(services.change_category, home.pk, {"parent": parent}) == "category_cycle"
    assert [each.name for each in Tree().path(lamps)] == ["Home", "Lighting", "Lamps"]


def test_a_large_category_is_reindexed_in_batches(monkeypatch):
    monkeypatch.setattr(index, "BATCH", 2)
    kitchen = category("Kitchen")
    for number in range(5):
        product(f"Pan {number}", categories=[kitchen])

    services.change_category(kitchen.pk, {"name": "Cookware"})
    assert len(names("cookware")) == 2
    jobs.sweep()
    assert (len(names("cookware")), names("kitchen")) == (5, [])
