from decimal import Decimal

import pytest
from django.core.exceptions import ValidationError

from shop.pricing.destinations import destination
from shop.pricing.models import TaxRate
from tests.shop import factories as make
from tests.shop.trade import refused

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("spelling", ["CA", "ca", "California", " california ", "US-CA", "C.A."])
def test_a_region_is_taxed_however_it_is_spelt(spelling):
    make.tax("7.25", region="CA")
    assert destination("US", spelling).tax_rates == {"standard": Decimal("7.25")}


@pytest.mark.parametrize("region", ["", "Califronia"])
def test_an_unknown_region_cannot_dodge_a_regional_tax(region):
    make.tax("7.25", region="CA")
    with refused("unknown_region"):
        destination("US", region)


def test_a_regions_rate_takes_the_place_of_its_countrys_class_by_class():
    make.tax("5", "CA")
    make.tax("0", "CA", tax_class="food")
    make.tax("14.975", "CA", region="QC")
    assert destination("CA", "Québec").tax_rates == {"standard": Decimal("14.975"), "food": 0}
    assert destination("CA", "Alberta").tax_rates == {"standard": 5, "food": 0}


def test_a_rate_for_a_region_that_does_not_exist_is_refused():
    with pytest.raises(ValidationError, match="region"):
        TaxRate(country="US", region="Narnia", percent=5).full_clean()


def test_a_named_zone_goes_before_the_rest_of_the_world():
    make.shipping(name="Anywhere", countries=[])
    make.shipping(name="Home", countries=["US"])
    assert [each.name for each in destination("US", "").methods] == ["Home"]
    assert [each.name for each in destination("FR", "").methods] == ["Anywhere"]


def test_a_country_in_no_zone_is_refused():
    make.shipping(countries=["US"])
    with refused("no_shipping"):
        destination("FR", "")


def test_a_zone_with_no_method_is_not_served_as_the_rest_of_the_world():
    make.shipping("20.00", "World", countries=())
    make.shipping(countries=["AQ"]).delete()
    with refused("no_shipping"):
        destination("AQ", "")
    assert [each.name for each in destination("FR", "").methods] == ["World"]
