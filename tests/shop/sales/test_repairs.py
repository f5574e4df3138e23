"""What the migrations make of rows that an earlier release could store."""

import json
from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from shop.pricing.models import TaxRate
from shop.sales import stock
from shop.sales.importing import listings
from shop.sales.models import ImportJob, Product, TaxClass, Variant
from tests.shop import factories as make

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]

PRICES = import_module("shop.sales.migrations.0002_compare_at_price")
PARAGRAPHS = import_module("shop.sales.migrations.0006_paragraphs")
CLASSES = import_module("shop.pricing.migrations.0002_tax_classes")


def test_only_a_sale_that_shows_signs_of_shopify_becomes_a_compare_at_price():
    counted, pictured, woocommerce, entered, timed, _untracked = (
        make.variant("100", None, sale_price=6000) for _ in range(6)
    )
    stock.count({entered.pk: 3})
    stock.count({each.pk: 0 for each in (counted, woocommerce, entered, timed)}, "Import")
    pictured.product.pictures.create(link="https://cdn.shopify.com/lamp.jpg")
    Product.objects.filter(pk=woocommerce.product_id).update(source="id:7")
    Variant.objects.filter(pk=timed.pk).update(sale_starts=timezone.now())

    PRICES.separate_from_sales(apps, None)

    stored = Variant.objects.order_by("pk")
    assert [each.compare_at_price for each in stored] == [10000, 10000, None, None, None, None]
    assert {(each.price, each.struck_out(each.price)) for each in stored} == {(6000, 10000)}


def test_an_import_that_was_under_way_keeps_its_prices():
    item = {"row": 2, "options": [], "fields": {}, "charged": 6000, "struck_out": 10000}
    job = ImportJob.objects.create(name="a.csv", by=make.owner())
    job.batches.create(check_number=1, listings=json.dumps([{"row": 2, "items": [item]}]))

    PRICES.restate_waiting_imports(apps, None)

    [listing] = listings.loads(job.batches.get().listings)
    assert listing.items[0].fields == {"regular_price": 6000, "compare_at_price": 10000}


def test_stored_text_gets_its_paragraphs_and_html_stays():
    for number, text in enumerate(["A &amp; B\n\nC\nD", "<p>A</p>\n\n<p>B</p>"]):
        Product.objects.create(handle=number, description=text)

    PARAGRAPHS.keep_paragraphs(apps, None)

    assert [each.description for each in Product.objects.order_by("pk")] == [
        "<p>A &amp; B</p><p>C<br>D</p>",
        "<p>A</p>\n\n<p>B</p>",
    ]


def test_spellings_of_a_tax_class_are_joined_unless_their_rates_disagree():
    rates = [("standard", 19), ("Standard", 19), ("Reduced", 7), ("food", 5), ("Food", 6)]
    for name, percent in rates:
        make.tax(percent, tax_class=name)
    for name in ("Standard", "reduced", "VAT", "Food"):
        make.variant(tax_class=name)
    TaxClass.objects.all().delete()

    CLASSES.list_the_classes(apps, None)

    classes = [each.tax_class for each in Product.objects.order_by("pk")]
    assert classes == ["standard", "Reduced", "VAT", "Food"]
    assert set(TaxRate.objects.values_list("tax_class", "percent")) == {*rates} - {rates[1]}
    assert set(TaxClass.names()) == {*classes, "exempt", "food", "zero-rate"}
