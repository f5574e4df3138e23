from datetime import timedelta

import pytest
from django.contrib.messages import get_messages
from django.utils import timezone

from shop.accounts.shopper import Shopper
from shop.carts import contents, coupons, services
from shop.carts.models import Cart
from shop.coupons.services import claim
from shop.operations import sweeper
from shop.sales import stock
from shop.sales.models import Category, Product
from tests.shop import factories as make
from tests.shop.trade import refused

pytestmark = [pytest.mark.usefixtures("books"), pytest.mark.postgres]


@pytest.fixture
def shopper(db):
    return Shopper(make.customer())


def test_signing_in_merges_the_guest_cart_up_to_the_stock_with_a_notice(client):
    user, scarce, other = (
        make.customer(password="secret"),
        make.variant(in_stock=10),
        make.variant(),
    )
    services.add(Shopper(user), scarce.pk, 10)
    for variant in (scarce, other):
        client.post("/api/v1/cart/items/", {"variant": variant.pk}, content_type="application/json")

    response = client.post("/accounts/login/", {"login": user.email.upper(), "password": "secret"})

    lines = client.get("/api/v1/cart/").json()["lines"]
    assert [(line["variant"], line["quantity"]) for line in lines] == [
        (scarce.pk, 10),
        (other.pk, 1),
    ]
    assert any("only 10" in str(notice) for notice in get_messages(response.wsgi_request))


def test_a_cart_takes_no_more_than_is_in_stock_and_holds_none_of_it(shopper):
    variant = make.variant(in_stock=3)
    services.add(shopper, variant.pk, 2)
    with refused("out_of_stock"):
        services.add(shopper, variant.pk, 2)
    services.add(Shopper(make.customer()), variant.pk, 3)


def test_a_draft_cannot_be_added(shopper):
    variant = make.variant()
    Product.objects.update(status="draft")
    with refused("not_found"):
        services.add(shopper, variant.pk)


def test_a_line_that_has_sold_out_says_so(shopper):
    variant = make.variant(name="Mug")
    services.add(shopper, variant.pk)
    stock.count({variant.pk: 0})
    assert contents.problem(contents.read(shopper).lines[0]) == "Mug is sold out. Choose another."


def test_the_cart_follows_a_timed_sale(shopper, later):
    hour = timedelta(hours=1)
    times = {"sale_starts": timezone.now() + hour, "sale_ends": timezone.now() + 2 * hour}
    services.add(shopper, make.variant("50.00", sale_price=4000, **times).pk)
    totals = []
    for _ in range(3):
        totals.append(contents.read(shopper).bill().total)
        later(minutes=61)
    assert totals == [5000, 4000, 5000]


def test_a_coupon_for_one_category_discounts_only_its_lines(shopper):
    clothes = Category.objects.create(name="Clothes", slug="clothes")
    shirts = Category.objects.create(name="Shirts", slug="shirts", parent=clothes)
    shirt, barred = make.variant(categories=[shirts]), make.variant(categories=[shirts])
    for variant in (shirt, make.variant(), barred):
        services.add(shopper, variant.pk)
    make.coupon("WEAR", percent=10, categories=[clothes], excluded_products=[barred.product])
    coupons.apply(shopper, ["wear "])
    assert [cost.discount for _, cost in contents.read(shopper).bill().lines] == [500, 0, 0]


@pytest.mark.parametrize(
    ("terms", "reason"),
    [
        ({"starts": timezone.now() + timedelta(days=9)}, "has not started"),
        ({"ends": timezone.now()}, "has expired"),
        ({"total_limit": 0}, "used up"),
        ({"minimum_spend": "60.00"}, "Spend $10.00 more"),
    ],
)
def test_a_coupon_that_does_not_apply_is_refused_with_the_reason(shopper, terms, reason):
    services.add(shopper, make.variant().pk)
    make.coupon("OFF", percent=10, **terms)
    with refused("coupon_refused") as caught:
        coupons.apply(shopper, ["OFF"])
    assert reason in caught.value.message
    assert contents.read(shopper).bill().refusals == {}


def test_codes_cannot_be_guessed_without_end(shopper):
    services.add(shopper, make.variant().pk)
    for guess in range(30):
        with refused("not_found"):
            coupons.apply(shopper, [f"GUESS{guess}"])
    with refused("throttled"):
        coupons.apply(shopper, ["GUESS"])


def test_the_best_choice_looks_at_claimed_and_public_coupons_and_no_others(shopper):
    services.add(shopper, make.variant("100.00").pk)
    make.coupon("PUBLIC", percent=10, stackable=True, is_public=True)
    make.coupon("MINE", amount="5.00", stackable=True)
    make.coupon("ALONE", amount="12.00", is_public=True)
    make.coupon("SECRET", amount="90.00")
    claim(shopper.user, "mine")
    bill = coupons.best(shopper)
    assert (bill.savings, list(bill.refusals)) == ({"PUBLIC": 1000, "MINE": 500}, ["ALONE"])


def test_a_guest_who_keeps_coming_back_keeps_their_cart(client, db, later):
    item = {"variant": make.variant().pk}
    for visit in range(9):
        if visit % 4 == 0:
            client.post("/api/v1/cart/items/", item, "application/json")
        client.get("/")
        later(days=10)
        sweeper.tidy()
    assert client.get("/api/v1/cart/").json()["count"] == 3
    later(days=60)
    sweeper.tidy()
    assert not Cart.objects.exists()
