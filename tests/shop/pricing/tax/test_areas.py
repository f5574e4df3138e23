import pickle
from decimal import Decimal

import pytest
from django.core.exceptions import ValidationError

from shop.pricing import readiness
from shop.pricing.models import TaxRate
from shop.pricing.policies import Item, Place, Sale
from shop.pricing.tables import TaxTable
from tests.shop import factories as make

pytestmark = pytest.mark.django_db


def add(percent, country="US", **fields):
    rate = TaxRate(country=country, percent=Decimal(percent), **fields)
    rate.full_clean(exclude=["identity"])
    rate.save()


def at(*place):
    return TaxTable().rates(Sale(Place(*place), (Item(1, 1, "Thing", 100, 1),))).items[0]


@pytest.mark.parametrize(
    ("country", "listed", "inside", "outside"),
    [
        ("US", "90210", ["90210", "90210-1234", "902101234"], ["90211", ""]),
        ("US", "90210; 10001", ["10001", "90210"], ["10002"]),
        ("US", "89990...90010", ["89990", "90000", "90010-9999"], ["89989", "90011"]),
        ("US", "902*", ["90200", "90299-0001"], ["90300", "19020"]),
        ("US", "2134; 501...999", ["02134", "00544"], ["21340", "50100"]),
        ("US", "90210-1234", ["90210-1234"], ["90210", "90210-1235"]),
        ("DE", "1067", ["01067"], ["10670"]),
        ("GB", "sw1a 1aa", ["SW1A1AA", "sw1a 1aa"], ["SW1A 1AB"]),
        ("GB", "N1; PA2...PA20", ["N1 9GU", "PA5 8AB"], ["N10 1AA", "PA21 2AA"]),
        ("CA", "K1A *", ["K1A 0B1", "k1a0b1"], ["K1B 0B1"]),
    ],
)
def test_a_rate_covers_the_postcodes_that_it_lists(country, listed, inside, outside):
    add(5, country, postcodes=listed)
    assert [each for each in inside + outside if at(country, "", each)] == inside


def test_a_city_is_known_however_it_is_spelt_and_goes_with_its_postcodes():
    add(1, "CA", cities="MONTREAL; St. John's")
    add(2, "CA", cities="Laval", postcodes="H7*")
    assert [at("CA", "", "", city) for city in ("Montréal", "st johns", "Laval")] == [1, 1, 0]
    assert [at("CA", "", "H7A 1A1", city) for city in ("laval", "Elsewhere")] == [2, 0]


def test_of_one_priority_the_most_local_rate_is_charged_and_priorities_add_up():
    add(1, ""), add(2), add(3, region="CA"), add(4, region="CA", cities="Fresno")
    add(5, region="CA", postcodes="93650")
    add("0.5", region="CA", cities="Fresno", priority=2, name="City")
    assert [at("FR"), at("US", "OR"), at("US", "CA")] == [1, 2, 3]
    assert at("US", "CA", "93701", "Fresno") == Decimal("4.5")
    cached = pickle.loads(pickle.dumps(at("US", "CA", "93650", "Fresno")))
    assert [(tax.name, tax.percent) for tax in cached.taxes] == [("", 5), ("City", Decimal("0.5"))]


@pytest.mark.parametrize("listed", ["90299...90200", "9", "9021O", "90*10", "80,001"])
def test_what_is_no_postcode_is_refused(listed):
    with pytest.raises(ValidationError, match="postcodes"):
        add(5, postcodes=listed)


def test_a_rate_that_is_moved_is_found_only_in_its_new_place():
    rate = make.tax("5", postcodes="10001")
    rate.postcodes = "90210"
    rate.save()
    assert [at("US", "", each) for each in ("10001", "90210")] == [0, 5]


def test_a_second_rate_for_one_place_and_priority_is_refused():
    add(5, postcodes="10001; 90210")
    with pytest.raises(ValidationError, match="another priority"):
        add(6, postcodes="90210;10001")


def test_places_outside_the_vat_area_pay_none():
    outside = {
        "ES": ["35017", "38001", "51001", "52001"],
        "DE": ["27498", "78266"],
        "IT": ["23041", "22061"],
        "FI": ["22100"],
        "GR": ["630 86"],
        "FR": ["97110", "97400", "97600", "98800"],
    }
    inside = {"ES": "07001", "DE": "27499", "IT": "23032", "FI": "00100", "GR": "105 57"}
    for country, postcodes in outside.items():
        add(21, country)
        assert [at(country, "", each) for each in postcodes] == [0] * len(postcodes)
        assert at(country, "", inside.get(country, "20000")) == 21


def test_such_a_place_pays_a_tax_of_its_own():
    add(21, "ES", postcodes="01000...52999"), add(7, "ES", postcodes="35*; 38*", name="IGIC")
    assert [at("ES", "", each) for each in ("28001", "35017", "51001")] == [21, 7, 0]


def test_the_owner_is_told_where_the_shop_ships_untaxed():
    make.shipping(countries=["DE", "FR", "AT"]), make.tax("19", "DE")
    assert readiness.untaxed_countries() == ["AT", "FR"]
    make.tax("20", "")
    assert readiness.untaxed_countries() == []
