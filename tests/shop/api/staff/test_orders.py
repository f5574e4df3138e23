import pytest

from shop.accounts.shopper import Shopper
from shop.core.models import Shop
from shop.deposits import services as deposits
from shop.orders.models import Parcel
from shop.payments.models import Payment, Refund
from tests.shop import factories as make

pytestmark = [pytest.mark.usefixtures("books"), pytest.mark.postgres]

STAFF = "/api/v1/staff"


@pytest.fixture
def owner(db):
    return make.owner()


@pytest.fixture
def staff(api, owner):
    return api(owner)


@pytest.fixture
def mug(db):
    return make.variant("10.00", name="Mug")


@pytest.fixture
def order(mug):
    return make.order(make.customer(), {mug: 3})


@pytest.fixture
def unpaid(mug):
    Shop.objects.filter(pk=Shop.current().pk).update(bank_details="Bank")
    return make.order(make.customer(), {mug: 1}, "bank_transfer")


def units(order, quantity):
    return [{"line": order.lines.get().pk, "quantity": quantity}]


def ids(response):
    return [row["id"] for row in response.json()["results"]]


def test_orders_are_found_by_number_email_tracking_or_status(staff, order, unpaid, mug):
    sent = make.deliver(make.order(make.customer(), {mug: 1}))

    for query, found in [
        ({"q": f"#{order.pk}"}, [order]),
        ({"q": f"Order {unpaid.pk}"}, [unpaid]),
        ({"q": order.email.upper()}, [order]),
        ({"q": order.email[:-2]}, [order]),
        ({"q": "track1"}, [sent]),
        ({"q": "9" * 30}, []),
        ({"status": "to_ship"}, [order]),
        ({"status": "unpaid"}, [unpaid]),
        ({"customer": sent.customer_id}, [sent]),
    ]:
        assert ids(staff.get(f"{STAFF}/orders/", query)) == [each.pk for each in found], query


def test_an_order_ships_in_parcels_and_its_history_says_who_sent_them(staff, owner, order):
    url = f"{STAFF}/orders/{order.pk}"
    first = staff.post(f"{url}/ship/", {"items": units(order, 1), "carrier": "Post"}).json()
    assert first["status"] == "partly_shipped"
    rest = staff.post(f"{url}/ship/", {}).json()
    assert [each["items"][0]["quantity"] for each in rest["parcels"]] == [1, 2]
    for parcel in rest["parcels"]:
        staff.post(f"{url}/tracking/", {"parcel": parcel["id"], "tracking_number": "X1"})
        staff.post(f"{url}/track/", {"parcel": parcel["id"], "status": "delivered"})

    shown = staff.get(f"{url}/").json()
    assert shown["status"] == "delivered"
    assert [each["tracking_number"] for each in shown["parcels"]] == ["X1", "X1"]
    assert (shown["history"][-1]["by"], shown["history"][-1]["who"]) == ("staff", owner.email)


@pytest.mark.parametrize("link", ["javascript:alert(1)", "ftp://example.com/1", "nonsense"])
def test_a_tracking_link_is_a_web_address(staff, order, link):
    response = staff.post(f"{STAFF}/orders/{order.pk}/ship/", {"tracking_url": link})

    assert response.json()["errors"][0]["attr"] == "tracking_url"
    assert not Parcel.objects.exists()


def test_a_refund_sent_twice_under_one_key_is_made_once(staff, order, mug):
    body = {"items": units(order, 1), "amount": "2.50", "restock": True}
    for _ in range(2):
        shown = staff.post(f"{STAFF}/orders/{order.pk}/refund/", body, HTTP_IDEMPOTENCY_KEY="a")

    mug.refresh_from_db()
    assert (shown.json()["credited"], mug.stock) == ("12.50", 98)
    assert deposits.balance(order.customer) == 98250


def test_staff_can_swap_redirect_and_cancel(staff, order, mug):
    url, large = f"{STAFF}/orders/{order.pk}", make.variant("12.00", of=mug)
    items = [units(order, 1)[0] | {"variant": large.pk}]

    assert staff.post(f"{url}/swap/", {"items": items}).json()["total"] == "32.00"
    moved = staff.post(f"{url}/address/", {"new_address": make.ADDRESS | {"city": "Salem"}})
    assert moved.json()["address"]["city"] == "Salem"
    assert staff.post(f"{url}/prepare/").json()["status"] == "preparing"
    assert staff.post(f"{url}/cancel/", {}).json()["status"] == "cancelled"
    assert deposits.balance(order.customer) == 100000


@pytest.mark.parametrize(("restock", "stock"), [(True, 98), (False, 97)])
def test_a_return_is_refunded_on_receipt_and_restocked_by_choice(
    api, staff, order, mug, restock, stock
):
    make.deliver(order)
    api(order.customer).post(f"/api/v1/orders/{order.pk}/return/", {"items": units(order, 1)})
    [pk] = ids(staff.get(f"{STAFF}/returns/", {"status": "open"}))
    staff.post(f"{STAFF}/returns/{pk}/approve/", {})
    assert staff.post(f"{STAFF}/returns/{pk}/receive/", {}).status_code == 400
    assert deposits.balance(order.customer) == 97000

    staff.post(f"{STAFF}/returns/{pk}/receive/", {"restock": restock})
    mug.refresh_from_db()
    assert (deposits.balance(order.customer), mug.stock) == (98000, stock)
    assert staff.post(f"{STAFF}/returns/{pk}/reject/", {"answer": "No"}).status_code == 409


def test_a_transfer_is_marked_paid_as_its_preview_said(staff, owner, unpaid):
    [pk] = ids(staff.get(f"{STAFF}/transfers/", {"q": f"order {unpaid.pk}"}))
    preview = staff.post(f"{STAFF}/transfers/{pk}/paid/preview/")
    assert "The order is confirmed." in preview.json()["steps"]
    assert Payment.objects.get().status == "pending"

    paid = staff.post(f"{STAFF}/transfers/{pk}/paid/", HTTP_IF_MATCH=preview["ETag"])
    unpaid.refresh_from_db()
    assert (paid.json()["status"], unpaid.status) == ("succeeded", "confirmed")
    assert Payment.objects.get().recorded_by == owner
    assert ids(staff.get(f"{STAFF}/transfers/")) == []


def test_a_transfer_for_an_order_cancelled_since_its_preview_is_shown_again_and_refunded(
    staff, unpaid
):
    url = f"{STAFF}/transfers/{Payment.objects.get().pk}/paid/"
    tag = staff.post(f"{url}preview/")["ETag"]
    staff.post(f"{STAFF}/orders/{unpaid.pk}/cancel/", {})
    assert staff.post(url, HTTP_IF_MATCH=tag).status_code == 412
    assert not Refund.objects.exists()

    staff.post(url)
    [owed] = staff.get(f"{STAFF}/refunds/").json()["results"]
    assert (owed["amount"], owed["email"]) == ("10.00", unpaid.email)
    assert staff.post(f"{STAFF}/refunds/{owed['id']}/sent/").json()["status"] == "succeeded"
    assert ids(staff.get(f"{STAFF}/refunds/")) == []


def test_reports_give_money_as_decimal_strings(staff, mug):
    make.tax("10")
    make.order(make.customer("2000"), {mug: 96})

    def report(name):
        return staff.get(f"{STAFF}/reports/{name}/").json()

    figures = {"orders": 1, "net": "960.00", "tax": "96.00", "total": "1056.00", "refunded": "0.00"}
    assert report("revenue")["overall"] == figures | {"refunds_pending": "0.00"}
    assert [(row["rate"], row["tax"]) for row in report("tax")["results"]] == [("10", "96.00")]
    assert report("best-sellers")["results"][0]["units"] == 96
    assert report("low-stock")["results"][0]["stock"] == 4


def test_a_guests_order_is_not_refunded_to_a_deposit_and_staff_are_told_why(staff, unpaid, mug):
    choices = {"new_address": make.ADDRESS, "email": "guest@example.com"}
    order = make.order(Shopper(guest="guest"), {mug: 1}, "bank_transfer", **choices)
    response = staff.post(f"{STAFF}/orders/{order.pk}/cancel/", {"refund_to": "deposit"})
    assert (response.status_code, response.json()["errors"][0]["code"]) == (409, "guest_order")
