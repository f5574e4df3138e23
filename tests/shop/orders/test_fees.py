import csv
import io

import pytest
from django.core import mail
from django.db.models import F
from django.utils.html import strip_tags

from shop.accounts.models import Address
from shop.accounts.shopper import Shopper
from shop.carts import contents
from shop.carts import services as carts
from shop.core import spreadsheets
from shop.core.models import Shop
from shop.operations import audit
from shop.orders import amendments, deliveries, export, funds, search
from shop.orders.amendments import Swap
from shop.orders.models import Order, OrderLine
from shop.orders.reorder import reorder
from shop.payments import charges
from shop.pricing.fees import Fee
from shop.privacy import erasure
from shop.refunds import cancellations, decisions, requests
from shop.refunds.cancellations import Credit
from shop.sales.models import Variant
from tests.shop import factories as make
from tests.shop.backoffice.test_actions import act
from tests.shop.storefront.visitor import Visitor
from tests.shop.trade import balance, by_customer, by_staff, in_stock, refused, text

pytestmark = pytest.mark.usefixtures("books")


def wrapping(goods, metadata):
    yield Fee("wrap", "Gift wrap", metadata.get("price", 400), sum(item.quantity for item in goods))


@pytest.fixture
def user(db, settings):
    settings.SHOP_FEES = [f"{__name__}.wrapping"]
    make.shipping("5.00"), make.tax("10", region="OR"), make.tax("20", region="CA")
    Shop.objects.filter(pk=Shop.current().pk).update(bank_details="Account 1")
    return make.customer()


@pytest.fixture
def mug(user):
    return make.variant("20.00", 10, name="Mug")


@pytest.fixture
def order(user, mug):
    """44.00 for two mugs, 8.80 for their wrap, and 5.50 for shipping."""
    return make.order(user, {mug: 2})


def rows(document):
    return [(r.description, r.quantity, text(r.tax), text(r.total)) for r in document.lines.all()]


def goods(order):
    return order.goods[0].pk


def fee(order):
    return order.fees[0].pk


def test_a_fee_is_in_the_cart_the_quote_the_order_the_email_and_the_invoice(api, user, mug, later):
    client = api(user)
    cart = client.post("/api/v1/cart/items/", {"variant": mug.pk, "quantity": 2}).json()
    quote = client.post("/api/v1/orders/quote/", {}).json()
    order = client.post("/api/v1/orders/", {"payment": "deposit"}).json()
    wrap = {"code": "wrap", "name": "Gift wrap", "quantity": 2, "subtotal": "8.00"}
    for each in (cart, quote, order):
        assert (len(each["lines"]), each["subtotal"]) == (1, "48.00")
        assert each["fees"][0].items() > wrap.items()
    assert (cart["count"], quote["tax"], quote["total"]) == (2, "5.30", "58.30")
    assert (order["total"], balance(user)) == ("58.30", "941.70")
    assert len(client.get("/api/v1/orders/").json()["results"][0]["lines"]) == 1
    assert ("Gift wrap", 2, "0.80", "8.80") in rows(Order.objects.get().documents.get())
    later()
    assert "2 × Gift wrap" in next(each.body for each in mail.outbox if each.to == [user.email])


def test_the_pages_show_it(user, mug, order):
    buyer = Visitor(user)
    buyer.add(mug, 2)
    for path in ("/cart/", "/checkout/", order.get_absolute_url()):
        assert "2 × Gift wrap $8.00" in buyer.open(path).text


def test_the_admin_shows_it_and_offers_it_only_for_a_refund(client, mug, order):
    def words(path):
        return " ".join(strip_tags(client.get(path).text.replace("<", " <")).split())

    client.force_login(make.owner())
    make.variant("20.00", of=mug)
    page = f"/admin/orders/order/{order.pk}"
    assert "Gift wrap Fee $4.00 2 $8.00" in words(f"{page}/change/")
    assert "Gift wrap 2 $8.00" in words("/admin/")
    for name in ("ship", "swap", "refund"):
        form = words(f"{page}/do/{name}/")
        assert ("Mug" in form, "Gift wrap" in form) == (True, name == "refund")


def test_reports_and_the_export_count_it_apart_from_products(api, order):
    by_staff(order, cancellations.refund, Credit({fee(order): 1}))
    report = api(make.owner()).get("/api/v1/staff/reports/best-sellers/").json()
    assert [each["name"] for each in report["results"]] == ["Mug"]
    assert report["fees"] == [{"name": "Gift wrap", "units": 1, "net": "4.00"}]
    table = b"".join(spreadsheets.encode(export.orders(Order.objects.all()))).decode("utf-8-sig")
    [row] = csv.DictReader(io.StringIO(table))
    assert (row["subtotal"], row["fees"], row["credited"]) == ("48.00", "8.00", "4.40")


def test_a_fee_that_moved_after_the_quote_is_not_charged(api, user, mug):
    client, shopper = api(user), Shopper(user)
    carts.add(shopper, mug.pk)
    seen = client.post("/api/v1/orders/quote/", {"payment": "deposit"})["ETag"]
    carts.set_metadata(shopper, "price", 401)
    reply = client.post("/api/v1/orders/", {"payment": "deposit"}, HTTP_IF_MATCH=seen)
    assert (reply.status_code, Order.objects.count()) == (412, 0)


def test_an_empty_cart_has_no_fee(user):
    assert contents.read(Shopper(user)).bill().total == 0


def test_a_fee_has_nothing_to_ship_send_back_or_swap(order, mug):
    with refused("quantity"):
        by_staff(order, deliveries.ship, deliveries.Tracking(), {fee(order): 1})
    with refused("fee"):
        by_customer(order, amendments.swap, [Swap(fee(order), mug.pk)])
    assert make.deliver(order).status == "delivered"
    assert not search.to_ship(Order.objects.all())
    with refused("not_returnable"):
        by_customer(order, requests.request_return, {fee(order): 1})
    with refused("not_returnable"):
        by_customer(order, requests.request_exchange, [Swap(fee(order), mug.pk)])


@pytest.mark.parametrize("undo", [cancellations.cancel, requests.withdraw])
def test_before_shipping_it_goes_back_with_the_order(order, user, mug, undo):
    by_customer(order, undo)
    assert (balance(user), in_stock(mug)) == ("1000.00", 10)
    assert ("Gift wrap", -2, "-0.80", "-8.80") in rows(order.documents.last())


def test_refunding_all_the_goods_before_shipping_cancels_the_fee_too(order, user):
    by_staff(order, cancellations.refund, Credit({goods(order): 2}))
    assert (order.status, balance(user)) == ("cancelled", "1000.00")


def test_staff_refund_it_by_the_unit_and_the_goods_still_ship(api, order, user, mug):
    body = {"items": [{"line": fee(order)}], "restock": True}
    shown = api(make.owner()).post(f"/api/v1/staff/orders/{order.pk}/refund/", body).json()
    assert (shown["credited"], shown["fees"][0]["cancelled"]) == ("4.40", 1)
    assert rows(order.documents.last()) == [("Gift wrap", -1, "-0.40", "-4.40")]
    assert not any("not send" in step or "stock" in step for step in shown["last_change"])
    make.deliver(order)
    with refused("over_refund"):
        by_staff(order, cancellations.refund, Credit({fee(order): 2}))
    assert in_stock(mug) == 8


def test_staff_refund_it_in_the_admin_after_delivery(client, order):
    client.force_login(make.owner())
    act(client, make.deliver(order), "refund", **{f"quantity-{fee(order)}": 2})
    assert (text(order.credited), order.status) == ("8.80", "delivered")


def test_a_return_leaves_it_and_a_withdrawal_then_gives_it_back(api, order, user):
    request = by_customer(make.deliver(order), requests.request_return, {goods(order): 2})
    by_staff(order, decisions.receive, request.pk, restock=True)
    assert (text(order.owed), order.outcome) == ("14.30", "returned")
    by_staff(order, cancellations.refund, Credit(delivery=True))
    assert "withdraw" in api(user).get(f"/api/v1/orders/{order.pk}/").json()["can"]
    by_customer(order, requests.withdraw)
    assert balance(user) == "1000.00"


def test_a_withdrawal_promises_it_and_pays_it_once_all_is_back(order, user):
    request = by_customer(make.deliver(order), requests.withdraw)
    assert text(request.refund) == "58.30"
    one = [decisions.Arrival(goods(order), 1)]
    by_staff(order, decisions.receive, request.pk, restock=True, arrivals=one)
    assert text(order.credited) == "22.00"
    by_staff(order, decisions.receive, request.pk, restock=True)
    assert balance(user) == "1000.00"


def test_it_keeps_its_price_through_a_swap_and_is_taxed_for_a_new_address(order, mug, settings):
    settings.SHOP_FEES = []
    by_customer(order, amendments.swap, [Swap(goods(order), make.variant("30.00", of=mug).pk)])
    assert text(order.fees[0].total) == "8.80"
    by_customer(order, amendments.change_address, Address(**make.ADDRESS | {"region": "CA"}))
    assert ("Gift wrap", 2, "1.60", "9.60") in rows(order.documents.last())


def test_an_expired_order_that_is_revived_owes_it_again(user, mug, later):
    order = make.order(user, {mug: 2}, "bank_transfer")
    later(days=8)
    charges.mark_received(funds.payments_of(order).get(), make.owner())
    assert ("Gift wrap", 2, "0.80", "8.80") in rows(order.documents.get())


def test_buying_again_takes_only_the_goods(order, user):
    assert reorder(Shopper(user), order) == []
    assert carts.count(Shopper(user)) == 2


def test_a_fee_that_stands_does_not_keep_an_account_open(user, mug):
    order = make.order(guest := make.customer("0"), {mug: 1}, "bank_transfer")
    charges.mark_received(funds.payments_of(order).get(), make.owner())
    by_staff(order, deliveries.ship, deliveries.Tracking())
    by_staff(order, cancellations.refund, Credit({goods(order): 1}))
    funds.payments_of(order).get().refunds.update(status="succeeded")
    assert erasure.obstacle(guest) is None


def test_the_audit_finds_a_fee_that_is_cancelled_and_still_invoiced(order):
    line = OrderLine.objects.filter(pk=fee(order))
    line.update(cancelled=F("cancelled") + 1)
    assert audit.faults() == [
        f"Line {fee(order)}: units of the fee invoiced is 2, and should be 1."
    ]
    line.update(cancelled=0)


@pytest.mark.parametrize(
    "slip",
    [
        lambda: [Fee("wrap", "Wrap", 4.99)],
        lambda: [Fee("wrap", "Wrap", -1)],
        lambda: [Fee("wrap", "Wrap", 1, 0)],
        lambda: [Fee("", "Wrap", 1)],
        lambda: [Fee("wrap", " ", 1)],
        lambda: [Fee("wrap", "Wrap", 1)] * 2,
    ],
)
def test_a_slip_in_a_fee_is_named_and_orders_nothing(user, mug, monkeypatch, slip):
    monkeypatch.setitem(globals(), "wrapping", lambda goods, metadata: slip())
    with pytest.raises(ValueError, match=r"not |own code"):
        make.order(user, {mug: 1})
    assert (Order.objects.count(), Variant.objects.get().stock) == (0, 10)
