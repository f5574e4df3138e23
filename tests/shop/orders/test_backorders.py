import pytest
from django.db import IntegrityError, transaction

from shop.core.errors import ShopError
from shop.operations import audit
from shop.orders import backorders
from shop.orders.dispatch import batches
from shop.sales import services, stock
from tests.shop import factories as make

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]


def test_only_a_variant_on_backorder_goes_below_zero():
    later, plain = make.variant("1.00", 1, backorders=True), make.variant("1.00", 1)
    make.order(make.customer(), {later: 3})
    later.refresh_from_db()
    assert later.stock == -2
    assert not list(audit._units())
    with pytest.raises(ShopError, match="Only 1"):
        make.order(make.customer(), {plain: 2})
    with pytest.raises(IntegrityError), transaction.atomic():
        stock.count({plain.pk: -1})
    with pytest.raises(ShopError, match="2 owed"):
        services.change_variant(later.pk, {"backorders": False})


def test_the_shopper_is_told_before_buying(client):
    later = make.variant("1.00", 0, backorders=True)
    assert "it ships later" in client.get(later.product.get_absolute_url()).text
    [row] = client.get("/api/v1/products/").json()["results"]
    assert row["in_stock"]
    assert not client.get("/api/v1/products/?in_stock=true").json()["results"]
    client.force_login(user := make.customer())
    stock.count({later.pk: 1})
    make.carts.add(make.Shopper(user), later.pk, 2)
    for path in ("/cart/", "/checkout/", "/api/v1/cart/"):
        assert "Only 1 in stock. The rest is on backorder" in client.get(path).text


def test_goods_go_to_those_who_ordered_first():
    later = make.variant("1.00", 2, backorders=True)
    first, second, third = (make.order(make.customer(), {later: 2}).pk for _ in range(3))
    assert {line.order_id for line in backorders.waiting()} == {second, third}
    stock.count({later.pk: -1})
    assert {line.order_id for line in backorders.waiting()} == {third}
    assert sorted(batches.waiting()) == [first, second]
