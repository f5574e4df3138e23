from xml.etree import ElementTree

import pytest

from shop.demo import catalogue
from shop.sales.browsing import Filters, browse
from shop.sales.importing import check
from shop.sales.models import Picture, Product, Variant

pytestmark = pytest.mark.django_db


def test_the_shop_has_something_of_each_kind():
    catalogue.load()
    variants = list(Variant.objects.all())
    assert Product.objects.count() == 62
    assert Product.objects.filter(status="draft").count() == 1
    assert {0, 1, 2} <= {each.stock for each in variants}
    assert any(each.price < each.regular_price for each in variants)
    assert any(each.sale_price and each.price == each.regular_price for each in variants)
    shirt = browse(Filters(q="I need a blue shirt")).rows[0]
    assert (shirt.name, shirt.in_stock) == ("Blue Oxford Shirt", True)
    assert shirt.picture == "/media/products/blue-oxford-shirt.svg"


def test_every_product_has_a_picture_and_every_picture_a_product():
    catalogue.load()
    assert not Product.objects.filter(pictures=None).exists()
    names = set()
    for picture in Picture.objects.all():
        assert ElementTree.parse(picture.file.path).getroot().tag.endswith("svg")
        names.add(picture.file.name.removeprefix("products/"))
    assert names == {path.name for path in (catalogue.FOLDER / "pictures").iterdir()}


def test_loading_twice_adds_nothing():
    catalogue.load()
    before = [model.objects.count() for model in (Product, Variant, Picture)]
    catalogue.load()
    assert [model.objects.count() for model in (Product, Variant, Picture)] == before


@pytest.mark.parametrize(("currency", "units"), [("USD", 4800), ("JPY", 48), ("KWD", 48000)])
def test_prices_fit_any_currency(settings, currency, units):
    settings.SHOP_CURRENCY = currency
    catalogue.load()
    assert Variant.objects.filter(product__handle="blue-oxford-shirt")[0].price == units


def test_the_public_catalogues_change_none_of_it(shared):
    catalogue.load()
    paths = list((shared / "data/catalogues").glob("*.csv"))
    assert paths
    for path in paths:
        with check(path) as plan:
            assert plan.report.products.new == plan.size > 0
