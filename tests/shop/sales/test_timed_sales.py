from datetime import timedelta

import pytest
from django.core.management import call_command
from django.template.loader import render_to_string
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from shop.accounts.shopper import Shopper
from shop.carts import services as carts
from shop.sales import index, services
from shop.sales.browsing import Filters, Sort, browse
from shop.sales.models import Category, Markdown, TimedSale, Variant, price_at
from tests.shop import factories as make
from tests.shop.sales.test_export import exported

SALES = "/api/v1/staff/sales/"


def days(count):
    return timezone.now() + timedelta(days=count)


def price(variant):
    return Variant.objects.get(pk=variant.pk).price


@pytest.fixture
def staff(api):
    return api(make.owner())


@pytest.fixture
def knitwear(db):
    return Category.objects.create(name="Knitwear", slug="knits")


def start(staff, percent=20, **terms):
    response = staff.post(SALES, {"percent": percent, **terms})
    assert response.status_code == 201, response.content
    return response.json()


@pytest.mark.postgres
def test_lists_filters_sorting_and_carts_agree_before_during_and_after(api, staff, knitwear, later):
    inside = Category.objects.create(name="Cardigans", slug="cardigans", parent=knitwear)
    cardigan, other = make.variant("100.00", categories=[inside]), make.variant("90.00")
    user = make.customer()
    carts.add(Shopper(user), cardigan.pk, 1)
    start(staff, categories=["knitwear"], starts=days(1), ends=days(3))
    for wait, is_on in ((0.5, False), (1, True), (2, False)):
        later(days=wait)
        cheapest = browse(Filters(), Sort.PRICE).rows[0]
        assert cheapest.id == (cardigan if is_on else other).product_id
        for filters in (Filters(on_sale=True), Filters(max_price=8000)):
            found = [(row.price, row.regular_price) for row in browse(filters).rows]
            assert found == [(8000, 10000)] * is_on
        assert api(user).get("/api/v1/cart/").json()["subtotal"] == ("80.00" if is_on else "100.00")


@pytest.mark.postgres
def test_earlier_markdowns_and_sales_are_left_as_they_were(staff, knitwear, later):
    deep = make.variant("100.00", categories=[knitwear], sale_price=5000, sale_ends=days(1))
    slight = make.variant("100.00", categories=[knitwear], sale_price=9500, sale_ends=days(9))
    start(staff, 10, everything=True, ends=days(5))
    sale = start(staff, categories=[knitwear.pk])
    assert [price(deep), price(slight)] == [5000, 8000]
    later(days=2)
    assert [price(deep), price(slight)] == [8000, 8000]
    assert staff.post(f"{SALES}{sale['id']}/end/").json()["status"] == "ended"
    assert [price(deep), price(slight)] == [9000, 9000]
    assert [each["percent"] for each in staff.get(SALES).json()["results"]] == ["10"]
    later(days=4)
    assert [price(deep), price(slight)] == [10000, 9500]


def test_a_sale_follows_its_category_and_the_regular_price(staff, knitwear):
    scarf = make.variant("50.00")
    start(staff, categories=["knits"])
    services.change_product(scarf.product_id, {"categories": [knitwear.pk]})
    assert services.change_variant(scarf.pk, {"regular_price": 1999}).price == 1599
    services.delete_categories([knitwear.pk])
    assert price(scarf) == 1999


def test_an_import_during_a_sale_follows_it_and_keeps_none_of_it(staff, knitwear, later, tmp_path):
    jumper = make.variant("60.00", categories=[knitwear], compare_at_price=10000)
    start(staff, categories=["knits"], ends=days(1))
    edited = exported().replace(b"60.00", b"50.00")
    (path := tmp_path / "products.csv").write_bytes(edited)
    assert price(jumper) == 4800
    call_command("import_products", path)
    assert price(jumper) == 4000
    later(days=2)
    assert price(jumper) == 5000


def test_a_sale_starts_and_ends_on_time_with_no_job_run(staff, knitwear, time_machine):
    scarves = Category.objects.create(name="Scarves", slug="scarves")
    scarf = make.variant("50.00", categories=[scarves])
    start(staff, categories=["knits"], starts=days(1), ends=days(2))
    services.change_category(scarves.pk, {"parent": knitwear})
    for expected in (4000, 5000):
        time_machine.move_to(days(1.1))
        assert price(scarf) == browse(Filters()).rows[0].price == expected


def test_a_sale_on_many_products_is_finished_by_jobs(staff, later, monkeypatch):
    variants = [make.variant("10.00") for _ in range(3)]
    monkeypatch.setattr(index, "BATCH", 2)
    start(staff, everything=True)
    later()
    assert {price(each) for each in variants} == {800}


def test_the_preview_shows_old_beside_new_and_holds_the_sale_to_it(staff, knitwear):
    jumper = make.variant("98.00", name="Jumper", categories=[knitwear])
    make.variant("98.00", of=jumper)
    make.variant("98.00", of=jumper, sale_price=100)
    body = {"percent": 20, "categories": ["Knitwear"], "ends": "2099-01-04"}
    preview = staff.post(f"{SALES}preview/", body)
    data = preview.json()
    assert (data["products"], data["variants"], data["unchanged"]) == (1, 2, 1)
    assert data["ends"].startswith("2099-01-05T00:00") and not TimedSale.objects.exists()
    card = render_to_string("cards/staff_sale_preview.html", {"data": data})
    assert all(each in card for each in ("Jumper", "$98.00", "$78.40", "Jan. 4, 2099"))
    assert staff.post(SALES, body, HTTP_IF_MATCH=preview["ETag"]).status_code == 201
    assert staff.post(SALES, body, HTTP_IF_MATCH=preview["ETag"]).status_code == 412


@pytest.mark.parametrize(
    "terms",
    [
        {"everything": False},
        {"percent": 100},
        {"categories": ["knits"]},
        {"everything": False, "categories": ["Hats"]},
        {"everything": False, "products": [999]},
        {"ends": "2020-01-01"},
        {"ends": "9999-12-31"},
        {"starts": "2099-02-01", "ends": "2099-01-01"},
    ],
)
def test_a_sale_that_makes_no_sense_is_refused(staff, knitwear, terms):
    assert staff.post(SALES, {"percent": 20, "everything": True} | terms).status_code == 400


def test_the_admin_starts_narrows_and_ends_a_sale(client, db):
    kept, dropped = make.variant("10.00"), make.variant("10.00")
    client.force_login(make.owner())
    root = "/admin/sales/timedsale/"

    def save(page, *variants):
        shown = client.get(page).context
        fields = {"percent": "25%", "starts_0": "2020-01-01", "starts_1": "00:00"}
        fields |= {"once": shown["once"], "seen": shown.get("seen") or ""}
        response = client.post(page, fields | {"products": [v.product_id for v in variants]})
        assert response.status_code == (302 if variants else 200)

    save(f"{root}add/")
    save(f"{root}add/", kept, dropped)
    assert [price(kept), price(dropped)] == [750, 750]
    page = f"{root}{TimedSale.objects.get().pk}/"
    save(f"{page}change/", kept)
    assert [price(kept), price(dropped)] == [750, 1000]
    assert "$7.50" in client.get(f"{page}change/").text
    client.post(f"{page}do/end/", {"once": "key"})
    assert price(kept) == 1000


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.integers(0, 10**9),
    st.none() | st.integers(0, 10**9),
    st.lists(st.decimals("0.01", "99", places=2), min_size=1, max_size=3),
)
def test_one_more_sale_never_raises_a_price_and_sales_never_add_up(regular, own, percents):
    now = timezone.now()
    markdowns = [Markdown(1, str(each), now.isoformat(), None) for each in percents]

    def paid(some):
        return price_at(now, regular, own, None, None, some)

    assert 0 <= paid(markdowns) <= paid(markdowns[1:]) <= regular
    assert paid(markdowns) == min(paid([each]) for each in markdowns)
