from datetime import UTC, datetime

import pytest

from shop.core import bulk
from shop.sales.models import Product, Variant

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]


def test_rows_are_stored_as_the_orm_would_store_them_in_more_than_one_statement(monkeypatch):
    monkeypatch.setattr(bulk, "_MAX_VALUES", 30)
    (product,) = bulk.create(Product, [{"handle": "a", "name": "100% %s", "status": "draft"}])
    rows = [
        {"product_id": product, "regular_price": price} | more
        for price, more in enumerate(
            [
                {},
                {"options": [["Größe", "'M'"]], "is_active": False, "stock": 0},
                {"sale_ends": datetime(2030, 1, 2, 3, 4, 5, 6, tzinfo=UTC), "sku": "?"},
            ]
        )
    ]

    ours = bulk.create(Variant, rows)
    theirs = [Variant.objects.create(**row).pk for row in rows]

    def stored(ids):
        return [Variant.objects.values().get(pk=pk) | {"id": None} for pk in ids]

    assert stored(ours) == stored(theirs)
    assert Variant.objects.filter(sale_ends=rows[2]["sale_ends"]).count() == 2
    assert Product.objects.get().name == "100% %s"
    assert bulk.create(Variant, []) == []
