"""Dates and pickers, on each form that has them."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from shop.sales.models import Product, TimedSale
from tests.shop import factories as make

pytestmark = pytest.mark.django_db


@pytest.fixture
def owner(client):
    client.force_login(make.owner())
    return client


@pytest.mark.parametrize("model", ["sales/timedsale", "coupons/coupon", "sales/product"])
def test_a_date_with_no_time_covers_that_whole_day_in_the_zone_that_is_named(
    owner, settings, model
):
    settings.TIME_ZONE = zone = "America/New_York"
    shown = owner.get(f"/admin/{model}/add/").context
    inlines = [each.formset.empty_form for each in shown["inline_admin_formsets"]]
    fields = (inlines or [shown["adminform"].form])[0].fields
    starts, ends = (fields.get(name) or fields[f"sale_{name}"] for name in ("starts", "ends"))

    def at(*time):
        return datetime(2090, 3, 4, *time, tzinfo=ZoneInfo(zone))

    assert starts.clean(["2090-03-04", ""]) == at(0)
    assert ends.clean(["2090-03-04", " "]) == at(23, 59, 59)
    assert ends.clean(["2090-03-04", "12:30"]) == at(12, 30)
    assert ends.clean(["", ""]) is None
    assert zone in str(starts.help_text) and zone in str(ends.help_text)


def test_products_of_one_name_are_told_apart_when_offered_and_once_chosen(owner):
    for handle in ("glove", "glove-2016"):
        Product.objects.filter(pk=make.variant().product_id).update(name="Glove", handle=handle)
    asked = {"app_label": "sales", "model_name": "timedsale", "field_name": "products"}

    offered = owner.get("/admin/autocomplete/", asked).json()["results"]
    assert {each["text"] for each in offered} == {"Glove", "Glove · glove-2016"}

    sale = TimedSale.objects.create(percent=10)
    sale.products.set(Product.objects.all())
    assert "Glove · glove-2016" in owner.get(f"/admin/sales/timedsale/{sale.pk}/change/").text
    owner.force_login(make.customer())
    assert owner.get("/admin/autocomplete/", asked).status_code == 302
