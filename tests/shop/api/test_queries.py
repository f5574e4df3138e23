"""What a request costs the database does not grow with the cart or the list."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from shop.accounts.shopper import Shopper
from shop.carts import services as carts
from tests.shop import factories as make


def queries(send):
    with CaptureQueriesContext(connection) as captured:
        assert send().status_code < 300
    return [each["sql"] for each in captured if "SAVEPOINT" not in each["sql"]]


@pytest.mark.parametrize(
    ("method", "path", "body", "most"),
    [
        ("get", "cart/", None, 6),
        ("post", "cart/items/", "variant", 10),
        ("post", "orders/quote/", {"payment": "deposit"}, 10),
        ("post", "orders/", {"payment": "deposit"}, 30),
        ("get", "orders/", None, 6),
    ],
)
def test_one_line_and_fifty_take_the_same_queries(api, method, path, body, most):
    variants = [make.variant("1.00") for _ in range(50)]
    counts = []
    for size in (1, 50):
        user = make.customer()
        everything = dict.fromkeys([each.pk for each in variants[:size]], 1)
        for _ in range(2 if size == 1 else 5):
            carts.add_what_fits(Shopper(user), everything)
            make.order(user, {})
        carts.add_what_fits(Shopper(user), everything)
        send, data = (
            getattr(api(user), method),
            {"variant": variants[0].pk} if body == "variant" else body,
        )
        counts.append(len(queries(lambda: send(f"/api/v1/{path}", data))))  # noqa: B023
    assert counts[0] == counts[1] <= most
