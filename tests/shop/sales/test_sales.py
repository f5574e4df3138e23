from datetime import timedelta

import pytest
from django.utils import timezone

from shop.core import spreadsheets
from shop.core.errors import Invalid
from shop.sales import export
from shop.sales.importing import check
from shop.sales.models import Product, Variant
from tests.shop import factories
from tests.shop.sales.importing.conftest import said
from tests.shop.sales.shelf import page, product

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]

DAY = timedelta(days=1)
SHOPIFY = b"Handle,Title,Variant Price,Variant Compare At Price\nlamp,Lamp,60,100\n"


@pytest.fixture
def load(tmp_path):
    def load(content):
        (path := tmp_path / "products.csv").write_bytes(content)
        with check(path) as plan:
            plan.write()
        return plan.report

    return load


@pytest.fixture
def patch(api):
    staff = api(factories.owner())
    return lambda **body: staff.patch(f"/api/v1/staff/variants/{Variant.objects.get().pk}/", body)


def shown(client):
    """The price and the one struck out, on which a list and the product must agree."""
    [row] = page(on_sale=True).rows
    [variant] = client.get(f"/api/v1/products/{row.id}/").json()["variants"]
    told = variant["price"], variant["regular_price"]
    assert told == tuple(f"{each / 100:.2f}" for each in (row.price, row.regular_price))
    return told


def test_a_timed_sale_ends_at_the_price_and_not_at_the_compare_at_price(
    load, patch, client, monkeypatch
):
    load(SHOPIFY)
    assert shown(client) == ("60.00", "100.00")

    now = timezone.now()
    patch(sale_price="48", sale_ends=(now + DAY).isoformat())
    load(SHOPIFY)
    assert shown(client) == ("48.00", "60.00")

    monkeypatch.setattr(timezone, "now", lambda: now + 2 * DAY)
    assert shown(client) == ("60.00", "100.00")
    assert "$100.00" in client.get("/products/lamp/").text


def test_all_three_prices_survive_an_export(load, patch):
    load(SHOPIFY)
    patch(sale_price="48")
    exported = b"".join(spreadsheets.encode(export.products(Product.objects.all())))
    Product.objects.all().delete()
    load(exported)
    prices = Variant.objects.values_list("regular_price", "compare_at_price", "sale_price")
    assert prices.get() == (6000, 10000, 4800)


def test_a_new_sale_price_starts_or_is_refused(patch):
    past = timezone.now() - DAY
    product("Mug", {"sale_price": 500, "sale_ends": past})

    refusal = patch(sale_price="7", sale_ends=past.isoformat())
    assert (refusal.status_code, "never start" in refusal.text) == (400, True)
    assert patch(sku="MUG").json()["price"] == "10.00"
    assert patch(sale_price="7").json()["price"] == "7.00"
    assert patch(sale_ends=past.isoformat()).json()["price"] == "10.00"


def test_an_imported_sale_price_starts_or_the_report_says_why_not(load):
    load(b"name,sku,price,sale_price,sale_ends\nMug,M,10,8,2020-01-01\n")
    report = load(b"sku,price,sale_price,sale_ends\nM,10,7,2020-01-01\n")
    assert "end has passed" in said(report.notes)
    load(b"sku,sale_price\nM,7\n")
    assert Variant.objects.get().price == 1000
    load(b"sku,sale_price\nM,6\n")
    assert Variant.objects.get().price == 600


def test_a_compare_at_price_must_be_higher_but_never_blocks_a_rise(patch):
    with pytest.raises(Invalid, match="must be above"):
        product("Cup", {"compare_at_price": 900})
    product("Mug")
    assert "must be above" in patch(compare_at_price="9").text
    patch(compare_at_price="12")
    assert patch(regular_price="15").json()["price"] == "15.00"
    assert page().rows[0].regular_price is None
