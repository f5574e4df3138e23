"""Finding orders, and staff's notes on them."""

from datetime import timedelta

import pytest
from django.utils import timezone

from shop.accounts.shopper import Shopper
from shop.carts import coupons
from shop.carts import services as carts
from shop.orders import deliveries
from shop.orders.models import Order
from shop.refunds import cancellations
from tests.shop import factories as make
from tests.shop.orders.dispatch.test_batches import move
from tests.shop.staff import in_role
from tests.shop.trade import by_customer, by_staff

pytestmark = pytest.mark.postgres
ORDERS = "/api/v1/staff/orders/"


@pytest.fixture
def found(api):
    staff = api(make.owner())
    return lambda **query: [row["id"] for row in staff.get(ORDERS, query).json()["results"]]


def test_orders_are_found_by_product_sku_and_coupon(found):
    make.coupon("SPRING", percent=10)
    mug, jug = make.variant(name="Blue mug", sku="M-1"), make.variant(name="Jug 900", sku="M-10")
    buyers = [make.customer(), make.customer()]
    for buyer in buyers:
        carts.add(Shopper(buyer), mug.pk, 1)
        coupons.apply(Shopper(buyer), ["SPRING"])
    saved, closed = (make.order(buyer, {}) for buyer in buyers)
    by_customer(closed, cancellations.cancel, "")
    other = make.order(make.customer(), {jug: 1, make.variant(sku="880011"): 1})
    for query in ({"q": "mug blue"}, {"item": "m-1"}, {"q": "spring"}, {"coupon": "Spring"}):
        assert found(**query) == [closed.pk, saved.pk], query
    assert found(q="Jug 900") == found(q="880011") == found(item="M-10") == [other.pk]
    assert found(coupon="NONE") == found(item="teapot") == found(q="900") == []


def test_a_warehouse_that_polls_gets_what_was_placed_or_changed(found, later, client):
    mug = make.variant()
    idle, moved, packed = (make.order(make.customer(), {mug: 1}) for _ in range(3))
    later(days=2)
    since = timezone.now()
    move(moved)
    by_staff(packed, deliveries.prepare)
    new = make.order(make.customer(), {mug: 1})
    assert found(changed_since=since.isoformat()) == [new.pk, packed.pk, moved.pk]
    assert found(changed_by_customer=True) == [moved.pk]

    def listed(**query):
        return list(client.get("/admin/orders/order/", query).context["cl"].result_list)

    client.force_login(make.owner())
    yesterday = timezone.localdate() - timedelta(days=1)
    assert (listed(since=yesterday, until=""), listed(until=yesterday)) == (
        [new],
        [packed, moved, idle],
    )
    assert listed(changed_by_customer__isnull=False) == [moved]
    assert client.get("/admin/orders/order/", {"since": "soon"}).status_code == 302


def test_a_note_is_for_staff_alone(api, client, later, mailoutbox):
    order, secret = make.order(make.customer(), {make.variant(): 1}), "Rude on the phone"
    noted = api(in_role("Warehouse")).post(f"{ORDERS}{order.pk}/note/", {"text": secret}).json()
    assert [each["text"] for each in noted["history"] if each["is_note"]] == [secret]
    by_staff(order, deliveries.ship, deliveries.Tracking())
    later()
    client.force_login(order.customer)
    paths = f"/api/v1/orders/{order.pk}/", "/api/v1/orders/", "/api/v1/account/export/"
    seen = [client.get(path) for path in (*paths, order.get_absolute_url())]
    assert {page.status_code for page in seen} == {200} and mailoutbox
    assert secret not in "".join([page.text for page in seen] + [x.body for x in mailoutbox])
    client.force_login(in_role("Support"))
    assert secret in client.get(f"/admin/orders/order/{Order.objects.get().pk}/change/").text
