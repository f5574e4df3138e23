"""What a request costs the database does not grow with the cart or the list."""

import pytest
from django.db import connection
from django.template.loader import render_to_string
from django.test.utils import CaptureQueriesContext

from shop.accounts.shopper import Shopper
from shop.carts import services as carts
from tests.shop import factories as make

BUY = {"payment": "deposit"}


def count_queries(client, path, body=None):
    with CaptureQueriesContext(connection) as captured:
        response = client.post(path, body, "application/json") if body else client.get(path)
    assert response.status_code < 300
    return sum("SAVEPOINT" not in each["sql"] for each in captured)


@pytest.mark.parametrize(
    ("path", "body", "most"),
    [
        ("/api/v1/cart/", None, 6),
        ("/api/v1/cart/items/", "variant", 10),
        ("/api/v1/orders/quote/", BUY, 10),
        ("/api/v1/orders/", BUY | {"new_address": make.ADDRESS}, 36),
        ("/api/v1/orders/", BUY, 36),
        ("/api/v1/orders/", None, 6),
        ("/cart/", None, 8),
        ("/orders/", None, 6),
        ("/checkout/", None, 23),
    ],
)
def test_one_line_and_fifty_take_the_same_queries_in_a_session(db, client, path, body, most):
    variants = [make.variant("1.00").pk for _ in range(50)]
    body = {"variant": variants[0]} if body == "variant" else body
    counts = []
    for size, orders in ((1, 2), (50, 5)):
        user, everything = make.customer(), dict.fromkeys(variants[:size], 1)
        for _ in range(orders):
            carts.add_what_fits(Shopper(user), everything)
            make.order(user, {})
        carts.add_what_fits(Shopper(user), everything)
        client.force_login(user)
        client.get("/")  # The shop's name and menus are read once for all visitors.
        counts.append(count_queries(client, path, body))
    assert counts[0] == counts[1] <= most


@pytest.mark.parametrize(
    ("path", "most"),
    [("/api/v1/products/?limit=50", 4), ("/api/v1/products/?q=thing", 8), ("/products/", 6)],
)
def test_one_product_and_fifty_take_the_same_queries_in_a_session(db, client, path, most):
    client.force_login(make.customer())
    counts = []
    for more in (1, 49):
        for _ in range(more):
            make.variant()
        client.get(path)
        counts.append(count_queries(client, path))
    assert counts[0] == counts[1] <= most


def test_a_delivered_order_takes_the_same_queries_however_much_it_holds(db, client):
    counts = []
    for size in (1, 10):
        order = make.deliver(make.order(make.customer(), {make.variant(): 1 for _ in range(size)}))
        client.force_login(order.customer)
        client.get("/")
        api, page = (f"{root}/orders/{order.pk}/" for root in ("/api/v1", ""))
        data = client.get(api).json()
        with CaptureQueriesContext(connection) as card:
            render_to_string("cards/order.html", {"data": data})
        counts.append([len(card), count_queries(client, api), count_queries(client, page)])
    assert counts[0] == counts[1]
    assert all(count <= most for count, most in zip(counts[0], (9, 17, 20), strict=True))
