from decimal import Decimal

import pytest
from django.core.exceptions import ValidationError
from django.utils import translation

from shop.core import money, numbers
from shop.core.fields import MoneyInput, PercentInput
from shop.coupons.models import Coupon
from shop.pricing.models import TaxRate
from tests.shop import factories


@pytest.mark.parametrize(
    "typed", ["$5", " $ 5.00 ", "5$", "5 usd", "USD5", "US$5", "$5 USD", "5 dollars", "+5", "5."]
)
def test_an_amount_may_carry_the_shops_currency(typed):
    assert MoneyInput().clean(typed) == 500


@pytest.mark.parametrize("typed", ["-$5", "$-5", "\N{MINUS SIGN}5"])
def test_a_minus_is_never_dropped(typed):
    assert MoneyInput(min_value=None).clean(typed) == -500


@pytest.mark.parametrize(
    "typed", ["€5", "5 EUR", "CA$5", "5%", "5k", "5-", "($5)", "50¢", "$5 CAD"]
)
def test_another_currency_or_unit_is_named_as_the_fault(typed):
    with pytest.raises(ValidationError, match="not an amount in USD"):
        MoneyInput().clean(typed)


@pytest.mark.parametrize(
    ("language", "typed"), [("en-us", "$19,99"), ("en-us", "1.234,50"), ("fr", "1.250")]
)
def test_a_number_that_could_be_read_in_two_ways_is_not_guessed(language, typed):
    with translation.override(language), pytest.raises(ValidationError) as refusal:
        MoneyInput().clean(typed)
    assert refusal.value.code == "unclear"


@pytest.mark.parametrize("language", ["en-us", "es", "es-mx", "fr", "de", "ar", "hi", "ja"])
@pytest.mark.parametrize("currency", ["USD", "EUR", "JPY", "INR", "SEK"])
def test_a_price_copied_from_the_shops_own_page_is_read(settings, language, currency):
    settings.SHOP_CURRENCY = currency
    with translation.override(language):
        for units in (5, 1999, 123_456_789):
            assert MoneyInput().clean(money.display(units)) == units


def test_a_percent_takes_its_sign_and_no_other():
    assert {PercentInput().clean(typed) for typed in ("19", "19%", "19 %", "%19")} == {19}
    with pytest.raises(ValidationError, match="not a percent"):
        PercentInput().clean("$19")


def test_the_admin_reads_amounts_and_percents_as_they_are_meant(db, client):
    client.force_login(factories.owner())
    coupon = {"code": "FIVE", "kind": Coupon.Kind.AMOUNT, "amount": "$5", "minimum_spend": "$1,000"}
    client.post("/admin/coupons/coupon/add/", coupon)
    rate = {"country": "US", "tax_class": "standard", "percent": "8.875%"}
    client.post("/admin/pricing/taxrate/add/", rate)
    assert Coupon.objects.values_list("amount", "minimum_spend").get() == (500, 100_000)
    assert TaxRate.objects.get().percent == Decimal("8.875")


@pytest.mark.parametrize(("rate", "shown"), [("7.2500", "7.25%"), ("20.00", "20%"), ("0.00", "0%")])
def test_a_percent_shows_no_needless_zeros(rate, shown):
    assert numbers.percent(Decimal(rate)) == shown
