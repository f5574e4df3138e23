from datetime import date, datetime, timedelta
from importlib import import_module
from zoneinfo import ZoneInfo

import pytest
from django.apps import apps
from django.core.exceptions import ValidationError
from hypothesis import given
from hypothesis import strategies as st

from shop.accounts import services as accounts
from shop.core.models import Shop
from shop.orders.models import Order
from shop.pricing import delivery
from shop.pricing.models import ShippingMethod, ShippingZone
from shop.pricing.policies import Pickup, Place, Rate, Sale
from shop.pricing.tables import ShippingTable
from tests.shop import factories as make
from tests.shop.trade import refused

MONDAY = datetime(2027, 1, 4, 12, tzinfo=ZoneInfo("UTC"))
OAKLAND = {"city": "Oakland", "region": "CA", "postcode": "94607"}


def ways(*place):
    return [each.name for each in ShippingTable().rates(Sale(Place(*place), ()))]


def pickup(price="0", **fields):
    place = {f"pickup_{name}": value for name, value in OAKLAND.items()}
    place |= {"pickup_line1": "9 Dock Road", "pickup_country": "US"}
    return make.shipping(
        price, "Collect", is_pickup=True, pickup_instructions="Ring twice.", **place, **fields
    )


@pytest.fixture
def buyer(api, books):
    """A customer in Oregon, with something of 50.00 in the cart."""
    client = api(make.customer())
    client.post("/api/v1/cart/items/", {"variant": make.variant().pk})
    return client


def quote(buyer, **choices):
    return buyer.post("/api/v1/orders/quote/", choices).json()


def order(buyer, **choices):
    return buyer.post("/api/v1/orders/", {"payment": "deposit", **choices}).json()


def estimate(client, **place):
    found = client.get("/api/v1/shipping/estimate/", place).json()
    return [(each["to"], each["name"], each["price"]) for each in found["results"]], found["note"]


def test_the_most_specific_zone_wins(db):
    make.shipping(name="Street", postcodes="97201")
    make.shipping(name="World", countries=[])
    make.shipping(name="Town", postcodes="972*; 90001...90099")
    make.shipping(name="Country")
    make.shipping(name="West", regions="OR, WA")
    assert ways("US", "OR", "97201-1234") == ["Street"]
    assert ways("US", "OR", "97205") == ways("US", "CA", "90050") == ["Town"]
    assert ways("US", "oregon", "97401") == ways("US", "", "98101") == ["West"]
    assert ways("US", "NY", "10001") == ["Country"]
    assert ways("FR", "", "97201") == ["World"]


def test_a_zone_for_a_region_covers_its_provinces_and_one_with_no_method_shuts_them_out(db):
    make.shipping(name="Mainland", countries=["ES"])
    islands = ShippingZone(name="Islands", countries=["ES"], regions="canarias")
    islands.full_clean()
    islands.save()
    assert ways("ES", "", "28013") == ["Mainland"]
    for region in ("", "Las Palmas", "Canarias"):
        with refused("no_shipping"):
            ways("ES", region, "35017")


@pytest.mark.parametrize(
    ("countries", "field", "typed", "words"),
    [
        (["US"], "regions", "Alaska, Hawai’i, Narnia", "no region “Narnia”"),
        (["US", "CA"], "regions", "Alaska", "one country"),
        ([], "postcodes", "972*", "one country"),
        (["DE"], "regions", "Bayern", "Use postcodes"),
        (["US"], "postcodes", "9*2", "none of these"),
        (["HK"], "postcodes", "1", "no postcode"),
    ],
)
def test_a_zone_that_could_never_match_is_refused(db, countries, field, typed, words):
    with pytest.raises(ValidationError, match=f"{field}.*{words}"):
        ShippingZone(name="Zone", countries=countries, **{field: typed}).full_clean()


def test_a_new_shop_takes_no_order_and_says_why(buyer):
    ShippingZone.objects.all().delete()
    assert "shipping is not set up" in order(buyer)["errors"][0]["detail"]
    assert estimate(buyer) == ([], "We can’t take orders yet: shipping is not set up.")


@pytest.mark.parametrize("has_sold", [True, False])
def test_only_a_shop_that_has_sold_with_no_method_goes_on_shipping_free(buyer, has_sold):
    if has_sold:
        order(buyer)
    ShippingZone.objects.all().delete()
    ShippingZone.objects.create(name="Never finished", countries=["DE"])
    import_module("shop.pricing.migrations.0005_keep_shipping_free").keep_selling(apps, None)
    assert ways("DE") == ways("JP") == ["Standard delivery"] * has_sold


@given(st.dates(date(2020, 1, 1), date(2040, 1, 1)), st.integers(0, 40))
def test_only_working_days_count(ordered, days):
    calendar = (ordered + timedelta(n) for n in range(70))
    working = [each for each in calendar if each.weekday() < 5]
    assert delivery.arrival((0, days), ordered) == (working[0], working[days])


def test_the_day_is_the_shops_own(settings, time_machine):
    time_machine.move_to(MONDAY + timedelta(hours=3))
    settings.TIME_ZONE = "Pacific/Auckland"
    assert delivery.arrival((1, 1)).latest == date(2027, 1, 6)


def test_an_order_keeps_its_dates_and_its_email_gives_them(time_machine, buyer, later, mailoutbox):
    time_machine.move_to(MONDAY)
    make.shipping(min_days=3, max_days=5)
    dates = {"earliest": "2027-01-07", "latest": "2027-01-11"}
    assert quote(buyer)["delivery"] == dates
    pk = order(buyer)["id"]
    later(days=2)
    assert buyer.get(f"/api/v1/orders/{pk}/").json()["delivery"] == dates
    assert "Arrives Thu, Jan 7 – Mon, Jan 11." in mailoutbox[0].body


def test_the_days_count_from_payment(time_machine, buyer, later):
    time_machine.move_to(MONDAY)
    make.shipping(max_days=1)
    Shop.current(), Shop.objects.update(bank_details="Account 1")
    pk = order(buyer, payment="bank_transfer")["id"]
    later(days=2)
    assert Order.objects.get(pk=pk).arrival.latest == date(2027, 1, 7)


def test_pick_up_is_never_the_default(buyer):
    pickup(), make.shipping("5.00", "Ground")
    offered = quote(buyer)
    assert [each["name"] for each in offered["shipping_options"]] == ["Ground", "Collect"]
    assert (offered["shipping_method"], order(buyer)["shipping_method"]) == ("Ground", "Ground")


def test_pick_up_must_be_chosen_even_where_it_is_the_only_way(buyer):
    method = pickup()
    assert order(buyer)["errors"][0]["code"] == "pickup_only"
    assert order(buyer, shipping_method=method.pk)["total"] == "50.00"


def test_a_local_pick_up_does_not_hide_the_countrys_deliveries(db):
    make.shipping(name="Ground"), pickup(postcodes="946*")
    assert ways("US", "CA", "94607") == ["Ground", "Collect"]
    assert ways("US", "OR", "97201") == ["Ground"]


def test_free_shipping_pays_for_the_cheapest_delivery_and_never_more_than_is_charged(buyer):
    collect, _ground = pickup("1.00"), make.shipping("5.00", "Ground")
    buyer.post("/api/v1/cart/coupons/", {"codes": [make.coupon("FREE").code]})
    sent, collected = quote(buyer), quote(buyer, shipping_method=collect.pk)
    assert (sent["discount"], sent["total"]) == ("5.00", "50.00")
    assert (collected["discount"], collected["total"]) == ("1.00", "50.00")


@pytest.mark.parametrize(("name", "refund"), [("Express", 500), ("Collect", 0)])
def test_a_withdrawal_refunds_standard_delivery_only_to_who_paid_for_it(buyer, name, refund):
    pickup(), make.shipping("5.00", "Ground"), make.shipping("15.00", "Express")
    order(buyer, shipping_method=ShippingMethod.objects.get(name=name).pk)
    assert Order.objects.get().standard_shipping_total == refund


def test_what_is_collected_is_taxed_there_wherever_the_buyer_moves(buyer, later, mailoutbox):
    method, _ground = pickup(), make.shipping()
    make.tax("10", region="CA")
    assert quote(buyer)["tax"] == "0.00"
    placed = order(buyer, shipping_method=method.pk)
    place = {"address": "9 Dock Road, Oakland CA 94607", "instructions": "Ring twice."}
    assert (placed["tax"], placed["delivery"]) == ("5.00", {"pickup": place})
    later()
    assert "Collect it from 9 Dock Road, Oakland CA 94607. Ring twice." in mailoutbox[0].body

    albany = make.ADDRESS | {"region": "NY", "postcode": "12207"}
    moved = buyer.post(f"/api/v1/orders/{placed['id']}/address/", {"new_address": albany}).json()
    assert (moved["address"]["region"], moved["total"]) == ("NY", placed["total"])


def test_a_move_never_turns_a_delivery_into_a_pick_up(buyer):
    make.shipping(regions="OR"), pickup()
    to = {"new_address": make.ADDRESS | OAKLAND}
    answer = buyer.post(f"/api/v1/orders/{order(buyer)['id']}/address/", to).json()
    assert answer["errors"][0]["code"] == "no_shipping"


def test_a_pick_up_needs_its_place(api):
    method = {"zone": make.shipping().zone_id, "name": "Collect", "is_pickup": True}
    answer = api(make.owner()).post(
        "/api/v1/staff/shipping-methods/", method | {"pickup_country": "Germany"}
    )
    faults = {each["attr"] for each in answer.json()["errors"]}
    assert faults == {"pickup_line1", "pickup_city", "pickup_postcode"}


@pytest.fixture
def zones(db):
    make.shipping("12.00", "Abroad", countries=[], per_kg="4.00")
    make.shipping("5.00", "Ground", free_above="75.00", min_days=3, max_days=5)
    make.shipping("20.00", "Air", regions="AK, HI")


def test_an_estimate_with_no_place_lists_the_zones(api, zones, time_machine):
    time_machine.move_to(MONDAY)
    ground, air, abroad = api().get("/api/v1/shipping/estimate/").json()["results"]
    assert (ground["price"], ground["free_above"], ground["latest"]) == (
        "5.00",
        "75.00",
        "2027-01-11",
    )
    assert air["to"] == "United States of America: Alaska, Hawaii"
    assert (abroad["to"], abroad["price"], abroad["per_kg"]) == ("Everywhere else", "12.00", "4.00")


def test_a_customers_estimate_is_for_their_own_address(api, zones):
    user = make.customer()
    juneau = {"city": "Juneau", "region": "AK", "postcode": "99801", "is_default": True}
    accounts.save_address(user, make.ADDRESS | juneau)
    assert estimate(api(user))[0] == [("Juneau 99801, United States of America", "Air", "20.00")]


@pytest.mark.parametrize(
    ("place", "names"),
    [
        ({"country": "Germany"}, ["Abroad"]),
        ({"region": "hawaii"}, ["Air"]),
        ({"postcode": "99801"}, ["Air"]),
        ({"country": "us", "region": "Ohio"}, ["Ground"]),
        ({"country": "US"}, ["Ground", "Air"]),
    ],
)
def test_an_estimate_takes_as_much_of_a_place_as_is_known(api, zones, place, names):
    assert [name for _to, name, _price in estimate(api(), **place)[0]] == names


def test_an_estimate_for_a_place_that_is_not_served_says_where_is(api):
    make.shipping(countries=["DE", "AT"])
    rows, note = estimate(api(), country="FR")
    assert "don’t ship to France" in note and rows == [("Austria, Germany", "Standard", "5.00")]


class Lockers:
    def rates(self, sale):
        locker = Pickup(line1="Main station", city="Berlin", country="DE")
        return [Rate(1, "Locker", 0, pickup=locker), Rate(2, "Van", 700, days=(1, 2))]


def test_a_policy_can_give_days_and_pick_up(api, settings, time_machine):
    time_machine.move_to(MONDAY)
    settings.SHOP_SHIPPING = f"{__name__}.Lockers"
    Shop.current(), Shop.objects.update(country="DE")
    van, locker = api().get("/api/v1/shipping/estimate/").json()["results"]
    assert (van["to"], van["earliest"], van["latest"]) == ("Germany", "2027-01-05", "2027-01-06")
    assert locker["pickup"]["address"] == "Main station, Berlin"
