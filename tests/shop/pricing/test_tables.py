from decimal import Decimal

import pytest
from django.core.exceptions import ValidationError

from shop.pricing.models import TaxRate
from shop.pricing.policies import Item, Place, Sale
from shop.pricing.tables import ShippingTable, TaxTable
from tests.shop import factories as make
from tests.shop.trade import refused

pytestmark = pytest.mark.django_db


def taxes(country, region):
    """On something standard, and on food."""
    items = tuple(Item(1, 1, "Thing", 100, 1, tax_class=each) for each in ("standard", "food"))
    return TaxTable().rates(Sale(Place(country, region), items)).items


def ways(country, grams=0):
    return ShippingTable().rates(Sale(Place(country), (Item(1, 1, "Thing", 100, 1, grams=grams),)))


@pytest.mark.parametrize("spelling", ["CA", "ca", "California", " california ", "US-CA", "C.A."])
def test_a_region_is_taxed_however_it_is_spelt(spelling):
    make.tax("7.25", region="CA")
    assert taxes("US", spelling) == [Decimal("7.25"), 0]


@pytest.mark.parametrize("region", ["", "Califronia"])
def test_an_unknown_region_cannot_dodge_a_regional_tax(region):
    make.tax("7.25", region="CA")
    with refused("unknown_region"):
        taxes("US", region)


def test_a_regions_rate_takes_the_place_of_its_countrys_class_by_class():
    make.tax("5", "CA")
    make.tax("1", "CA", tax_class="food")
    make.tax("14.975", "CA", region="QC")
    assert taxes("CA", "Québec") == [Decimal("14.975"), 1]
    assert taxes("CA", "Alberta") == [5, 1]


def test_a_rate_for_a_region_that_does_not_exist_is_refused():
    with pytest.raises(ValidationError, match="region"):
        TaxRate(country="US", region="Narnia", percent=5).full_clean()


def test_a_named_zone_goes_before_the_rest_of_the_world():
    make.shipping(name="Anywhere", countries=[])
    make.shipping(name="Home", countries=["US"])
    assert [each.name for each in ways("US")] == ["Home"]
    assert [each.name for each in ways("FR")] == ["Anywhere"]


def test_a_country_in_no_zone_is_refused():
    make.shipping(countries=["US"])
    with refused("no_shipping"):
        ways("FR")


def test_a_zone_with_no_method_is_not_served_as_the_rest_of_the_world():
    make.shipping("20.00", "World", countries=())
    make.shipping(countries=["AQ"]).delete()
    with refused("no_shipping"):
        ways("AQ")
    assert [each.name for each in ways("FR")] == ["World"]


@pytest.mark.parametrize(("grams", "cost"), [(0, 1200), (1000, 1600), (1001, 2000)])
def test_shipping_by_weight_counts_each_started_kilogram(grams, cost):
    make.shipping("12.00", per_kg="4.00")
    assert [each.price for each in ways("US", grams)] == [cost]


def test_an_order_too_heavy_for_every_method_is_refused():
    make.shipping(max_grams=2000)
    with refused("too_heavy"):
        ways("US", 2001)
