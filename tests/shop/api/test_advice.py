"""What the clerk advises from: rich rows, comparisons, earlier purchases, invoices and links."""

import pytest
from django.db import connection
from django.template.loader import render_to_string
from django.test.utils import CaptureQueriesContext

from shop.orders.changes import Actor, changing
from shop.refunds import cancellations
from shop.reviews import questions
from shop.reviews import services as reviews
from shop.sales import blurbs, index, services
from shop.sales.models import Category, Product, Summary
from tests.shop import factories as make


def read(client, path, **query):
    response = client.get(f"/api/v1/{path}/", query)
    assert response.status_code == 200, response.content
    return response.json()


@pytest.fixture
def shirt(db):
    shirts = Category.objects.create(
        name="Shirts", slug="shirts", parent=Category.objects.create(name="Tops", slug="tops")
    )
    made = make.variant(
        name="Oxford shirt", categories=[shirts], options=[["Size", "M"]], grams=250
    )
    make.variant(of=made, in_stock=0, options=[["Size", "L"]], grams=1280)
    words = "<p>Woven from <b>heavy</b> cotton that softens with each wash.</p>" + "More. " * 99
    services.change_product(made.product_id, {"brand": "Loom", "description": words})
    return made


def test_one_search_finds_the_best_reviewed_with_enough_to_advise_from(api, shirt):
    for variant, stars in ((shirt, 5), (make.variant(name="Linen shirt"), 2)):
        buyer = make.order(make.customer(), {variant: 1}).customer
        reviews.write(buyer, variant.product_id, stars)
    best, other = read(api(), "products", q="shirt", sort="rating")["results"]
    assert (best["brand"], best["category"], best["rating"]) == ("Loom", "Shirts", "5.0")
    assert best["summary"].startswith("Woven from heavy cotton")
    assert not other.keys() & {"brand", "category", "summary"}


@pytest.mark.parametrize("text", ["word " * 99, "字" * 400, "x" * 91, "A fine thing. " * 30])
def test_a_line_of_description_is_short_in_any_script(text):
    line = blurbs.of(text, 90, set())
    assert 45 <= len(line) <= 90 and text.startswith(line.removesuffix("…"))


def test_a_line_of_description_skips_what_the_shop_says_of_every_product(api):
    for number in range(6):
        words = f"<p>Free delivery!</p><ul>\n<li>Size {number}</li><li>Wool {number}</li></ul>"
        services.change_product(make.variant().product_id, {"description": words})
    assert read(api(), "products")["results"][0]["summary"] == "Size 5; Wool 5"


def test_an_upgrade_gives_older_products_their_line(api, shirt):
    Summary.objects.update(blurb=None, category="")
    index.refresh_missing()
    assert read(api(), "products")["results"][0]["category"] == "Shirts"


def test_a_product_tells_what_only_this_shopper_bought_and_what_staff_answered(api, client, shirt):
    user = make.customer()
    make.order(user, {shirt: 2})
    with changing(make.order(user, {shirt: 1}).pk, Actor.staff(None)) as change:
        cancellations.cancel(change)
    questions.answer(questions.ask(user, shirt.product_id, "Runs small?").pk, "No.", None)
    questions.ask(user, shirt.product_id, "Unanswered")
    mine = read(api(user), f"products/{shirt.product_id}")
    assert [(each["options"], each["quantity"]) for each in mine["bought_before"]] == [("M", 2)]
    assert mine["questions"] == [{"question": "Runs small?", "answer": "No."}]
    assert [each["grams"] for each in mine["variants"]] == [250, 1280]
    for stranger in (api(), api(make.customer())):
        assert read(stranger, f"products/{shirt.product_id}")["bought_before"] == []
    assert [x["name"] for x in read(api(user), "purchases", q="SHIRT")["results"]] == [mine["name"]]
    assert read(api(user), "purchases", q="boots")["results"] == []
    client.force_login(user)
    assert "You bought this in M on" in client.get(mine["url"]).text


def test_a_comparison_keeps_its_order_and_shows_only_options_in_stock(api, client, shirt):
    ids = [make.variant().product_id, shirt.product_id]
    data = read(api(), "products/compare", ids=ids)
    assert data == read(api(), "products/compare", ids=f"{ids[0]},{ids[1]}")
    assert [each["id"] for each in data["results"]] == ids
    assert data["results"][1]["options"] == {"Size": ["M"]}
    card = render_to_string("cards/comparison.html", {"data": data})
    for html in (card, client.get("/compare/", {"ids": ids}).text):
        assert "250 g \N{EN DASH} 1.28 kg" in html and "Loom" in html


def test_a_comparison_has_no_draft_nor_a_fifth_and_its_queries_do_not_grow(api, client):
    ids = [make.variant().product_id for _ in range(5)]
    counts = []
    for some in (ids[:2], ids[:4]):
        with CaptureQueriesContext(connection) as queries:
            read(api(), "products/compare", ids=some)
        counts.append(len(queries))
    assert counts[0] == counts[1]
    assert api().get("/api/v1/products/compare/", {"ids": ids}).status_code == 400
    services.change_product(ids[0], {"status": Product.Status.DRAFT, "name": "Secret"})
    assert api().get("/api/v1/products/compare/", {"ids": ids[:2]}).status_code == 404
    page = client.get("/compare/", {"ids": [*ids[:2], "x", "9" * 30]}).text
    assert "no longer sold" in page and "Secret" not in page


def test_a_guest_has_their_own_invoices_and_credit_notes(client, shirt):
    make.order(make.customer(), {shirt: 1})
    assert read(client, "invoices")["results"] == []
    order = make.order(make.customer(), {shirt: 1})
    with changing(order.pk, Actor.staff(None)) as change:
        cancellations.cancel(change)
    type(order).objects.filter(pk=order.pk).update(customer=None, link_key="key")
    client.get("/orders/link/key/")
    rows = read(client, "invoices")["results"]
    assert [(x["kind"], x["order"]) for x in rows] == [
        ("credit_note", order.pk),
        ("invoice", order.pk),
    ]
    assert all(each["number"] in client.get(each["url"]).text for each in rows)
    assert rows[0]["number"] in client.get("/invoices/").text


def test_each_account_link_leads_to_a_page(client, db):
    links = read(client, "account/links")["results"]
    assert {"sign_up", "reset_password", "delete_account"} <= {each["purpose"] for each in links}
    assert {client.get(each["url"], follow=True).status_code for each in links} == {200}


def test_the_list_of_orders_says_where_to_how_paid_and_how_to_track(api, shirt):
    user = make.deliver(make.order(make.customer(), {shirt: 1})).customer
    make.order(user, {shirt: 1})
    waiting, sent = read(api(user), "orders")["results"]
    assert (sent["city"], sent["paid_by"]) == (make.ADDRESS["city"], "Deposit")
    assert (sent["tracking"][0]["tracking_number"], waiting["tracking"]) == ("TRACK1", [])


def test_staff_count_orders_by_the_shops_own_days(api, shirt, time_machine, settings):
    settings.TIME_ZONE, user = "America/New_York", make.customer()
    for moment in ("03-09 15:00", "03-10 02:00", "03-10 15:00"):
        time_machine.move_to(f"2027-{moment}Z")
        last = make.order(user, {shirt: 1})
    make.deliver(last)
    staff = api(make.owner())

    def count(**query):
        return read(staff, "staff/orders", limit=1, **query)["count"]

    assert [count(placed=each) for each in ("today", "yesterday", "this_week")] == [1, 2, 3]
    assert [count(since="2027-03-10"), count(until="2027-03-09")] == [1, 2]
    assert count(status="to_ship") == 2
    assert staff.get("/api/v1/staff/orders/?until=9999-12-31").status_code == 400


def test_staff_list_categories_and_what_is_in_one_by_its_name(api, shirt):
    make.variant()
    staff = api(make.owner())
    listed = read(staff, "staff/categories")["results"]
    assert [(x["path"], x["products"]) for x in listed] == [("Tops", 0), ("Tops > Shirts", 1)]
    for name in ("TOPS", "shirts", listed[0]["id"]):
        rows = read(staff, "staff/products", category=name)["results"]
        assert [each["id"] for each in rows] == [shirt.product_id]
    Category.objects.create(name="Shirts", slug="shirts-2")
    assert "Tops > Shirts" in staff.get("/api/v1/staff/products/?category=Shirts").text
