import asyncio
import re
import time
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from shop.core import streaming
from shop.core.models import Shop
from shop.discovery.feed import document, problems
from shop.sales import barcodes, index
from shop.sales.models import Category, Product, TimedSale, Variant
from shop.storefront.views import feed
from tests.shop import factories
from tests.shop.staff import in_role

pytestmark = pytest.mark.django_db
G = "{http://base.google.com/ns/1.0}"


def pictured(*args, **fields):
    variant = factories.variant(*args, **fields)
    if not variant.product.pictures.exists():
        variant.product.pictures.create(link="https://pictures.example/a b.jpg")
    return variant


def read(client):
    """Each item's attributes by its id. Of a repeated one, the last."""
    root = ElementTree.fromstring(client.get(document.PATH).getvalue())
    found = [{each.tag.removeprefix(G): each.text for each in item} for item in root.iter("item")]
    return {int(each["id"]): each for each in found}


def test_a_variant_has_googles_attributes_and_a_link_that_selects_it(client):
    shirts = Category.objects.create(name="Shirts", slug="shirts")
    first = pictured(name="Shirt", categories=[shirts], options=[["Größe", "S"], ["Colour", "Red"]])
    choice = [["Größe", "M"], ["Colour", "Blue, White"]]
    second = pictured("61.50", of=first, options=choice, grams=210, barcode="4006381333931")
    second.picture = first.product.pictures.create(file="products/blue.jpg")
    second.save()
    Product.objects.update(
        brand="Acme", description="<p>Soft &amp; light</p>", gender="male", google_category="212"
    )
    items = read(client)
    assert items[second.pk] == {
        "id": str(second.pk),
        "title": "Shirt - M / Blue, White",
        "description": "Soft & light",
        "link": f"http://testserver{first.product.get_absolute_url()}?variant={second.pk}",
        "image_link": "http://testserver/media/products/blue.jpg",
        "additional_image_link": "https://pictures.example/a%20b.jpg",
        "price": "61.50 USD",
        "availability": "in_stock",
        "brand": "Acme",
        "gtin": "4006381333931",
        "condition": "new",
        "gender": "male",
        "google_product_category": "212",
        "product_type": "Shirts",
        "shipping_weight": "210 g",
        "item_group_id": items[first.pk]["item_group_id"],
        "item_group_title": "Shirt",
        "size": "M",
        "color": "Blue/White",
        "variant_option": None,
    }
    assert items[first.pk]["identifier_exists"] == "no"
    assert client.get(items[second.pk]["link"]).context["shown"]["price"] == "$61.50"


def test_text_stays_text_within_googles_lengths(client):
    odd = "]]></item><x>&\x0b\x1f\ufffe😀"
    variant = pictured(name=odd + "n" * 200, options=[["Size", odd + "s" * 200]])
    Product.objects.update(brand="b" * 200, description="d" * 6000)
    Shop.objects.update(name=odd)
    item = read(client)[variant.pk]
    assert item["title"].startswith("]]></item><x>&😀n")
    limits = {"title": 150, "description": 5000, "brand": 70, "size": 100}
    assert [name for name, most in limits.items() if len(item[name]) > most] == []


def test_prices_are_the_pages_and_a_sale_says_when_it_ends(client):
    began, ends = datetime(2020, 1, 1, tzinfo=UTC), datetime(2099, 2, 3, 4, 5, tzinfo=UTC)
    running = pictured(sale_price=4000, sale_starts=began, sale_ends=ends)
    coming = pictured(sale_price=4000, sale_starts=ends)
    over = pictured(sale_price=4000, sale_ends=began)
    compared, timed = pictured(compare_at_price=7000), pictured()
    TimedSale.objects.create(name="Spring", percent=10, ends=ends).products.add(timed.product)
    index.refresh([timed.product_id])
    names = ["price", "sale_price", "sale_price_effective_date"]
    found = {pk: [each.get(name) for name in names] for pk, each in read(client).items()}
    assert found[running.pk] == ["50.00 USD", "40.00 USD", "2020-01-01T00:00Z/2099-02-03T04:05Z"]
    assert found[coming.pk] == found[over.pk] == ["50.00 USD", None, None]
    assert found[compared.pk] == ["70.00 USD", "50.00 USD", None]
    assert re.fullmatch(r"50.00 USD 45.00 USD \S{17}/2099-02-03T04:05Z", " ".join(found[timed.pk]))


def test_a_backorder_is_listed_only_with_the_date_that_its_page_shows(client):
    soon = timezone.localdate() + timedelta(days=9)
    dates = [soon, None, soon - timedelta(days=10), soon + timedelta(days=365)]
    dated, *others = (pictured(in_stock=0, backorders=True, restock_date=each) for each in dates)
    others.append(pictured(in_stock=0, restock_date=soon))
    untracked, items = pictured(in_stock=None), read(client)
    assert items[untracked.pk]["availability"] == "in_stock"
    assert {items[each.pk]["availability"] for each in others} == {"out_of_stock"}
    item = items[dated.pk]
    assert (item["availability"], item["availability_date"]) == ("backorder", f"{soon}T12:00Z")
    assert f" {soon.day}, {soon.year}" in client.get(item["link"]).context["shown"]["stock"]
    (undated,) = (each for each in problems.find() if each.key == "backorder")
    assert undated.products == [each.product_id for each in others[:3]]


@pytest.mark.parametrize(
    ("code", "sent"),
    [
        *((code, code) for code in ["036000291452", "96385074", "10614141000415"]),
        ("080442957X", "9780804429573"),
        *((code, "") for code in ["036000291453", "2001234567893", "0" * 13, "A-1", "", "١" * 8]),
    ],
)
def test_only_a_worldwide_barcode_is_a_gtin(code, sent):
    assert barcodes.gtin(code) == sent


def test_the_admin_names_each_product_that_is_left_out(client):
    listed = pictured(name="Listed")
    (
        factories.variant(name="Bare"),
        pictured("0", name="Free"),
        pictured(name="Off", is_active=False),
    )
    Product.objects.filter(pk=pictured(name="Draft").product_id).update(status="draft")
    assert list(read(client)) == [listed.pk]
    assert client.get("/admin/sales/feed/").status_code == 302
    client.force_login(factories.owner())
    Shop.objects.update(country="DE", charges_no_tax=False)
    page = client.get("/admin/sales/feed/")
    _heading, rows = page.context["sections"][0]
    assert {problem.key: list(map(str, products)) for problem, _page, products in rows} == {
        "unsold": ["Off", "Draft"],
        "picture": ["Bare"],
        "price": ["Free"],
    }
    assert "http://testserver/feeds/google.xml" in page.text
    assert "Your prices exclude tax" in page.text


def test_a_batch_costs_the_same_queries_however_full_and_loses_no_variant(client, monkeypatch):
    counts = []
    for more in (1, 6):
        for _ in range(more):
            pictured()
        with CaptureQueriesContext(connection) as queries:
            list(document.chunks())
        counts.append(len(queries))
    assert counts[0] >= counts[1]
    monkeypatch.setattr(document, "BATCH", 2)
    assert list(read(client)) == sorted(Variant.objects.values_list("pk", flat=True))


def test_a_loop_of_fetches_is_refused_and_others_are_still_served(client, monkeypatch):
    monkeypatch.setattr(feed, "MOST_ITEMS", 1)
    statuses = [client.get(document.PATH).status_code for _ in range(feed.LEAST_FETCHES + 1)]
    assert statuses == [200] * feed.LEAST_FETCHES + [429]
    assert client.get(document.PATH, REMOTE_ADDR="127.0.0.2").status_code == 200


def test_downloads_take_turns_even_when_their_readers_hang_up():
    working, crowds = [], []

    def chunks():
        for _ in range(3):
            working.append(1)
            time.sleep(0.005)
            crowds.append(len(working))
            working.pop()
            yield b"x"

    async def download():
        return [each async for each in streaming.in_turns(SimpleNamespace(scope={}), chunks())]

    async def several():
        first, *others = (asyncio.ensure_future(download()) for _ in range(4))
        await asyncio.sleep(0.001)
        first.cancel()
        return await asyncio.gather(*others)

    assert asyncio.run(several()) == [[b"x"] * 3] * 3
    assert set(crowds) == {1}


def test_genders_and_ages_are_filled_in_by_category_and_never_overwritten(client):
    kids = Category.objects.create(name="Kids", slug="kids")
    sized = {"options": [["Size", "M"]]}
    made = [pictured(categories=[kids], **sized), pictured(**sized), pictured(**sized), pictured()]
    Product.objects.filter(pk=made[1].product_id).update(gender="female")
    everyone = {"gender": "unisex", "age_group": "adult"}
    client.force_login(in_role("Support"))
    assert client.post("/admin/sales/feed/", everyone).status_code == 403

    client.force_login(factories.owner())
    client.post("/admin/sales/feed/", {"gender": "male", "age_group": "kids", "category": kids.pk})
    client.post("/admin/sales/feed/", everyone)

    stored = [*Product.objects.order_by("pk").values_list("gender", "age_group")]
    assert stored == [("male", "kids"), ("female", "adult"), ("unisex", "adult"), ("", "")]
