"""Orders that staff take, and the link by which they are paid."""

import re
from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.auth.models import Group
from django.test import Client

from shop.accounts import emails
from shop.accounts.shopper import Shopper
from shop.carts import services as carts
from shop.carts.models import Cart
from shop.core.models import Shop
from shop.orders import access, funds
from shop.orders.models import Order
from shop.payments import sandbox
from shop.refunds.cancellations import cancel
from tests.shop import factories as make
from tests.shop.staff import member
from tests.shop.trade import balance, by_staff, in_stock, line_ids, refunds_of, text

pytestmark = pytest.mark.usefixtures("books")
NEW = "/api/v1/staff/orders/new/"


@pytest.fixture
def staff(api):
    return api(make.owner())


@pytest.fixture
def mug(db):
    return make.variant("20.00", 5, name="Mug")


def take(staff, variant, quantity=1, **body):
    answer = staff.post(NEW, {"items": [{"variant": variant.pk, "quantity": quantity}], **body})
    assert answer.status_code == 201, answer.json()
    return Order.objects.get(pk=answer.json()["id"])


def act(staff, order, route, **body):
    answer = staff.post(f"/api/v1/staff/orders/{order.pk}/{route}/", body)
    order.refresh_from_db()
    return answer


def pay(browser, order, way="card", agreed=None):
    path = access.pay_path(order)
    agreed = agreed or browser.get(path).context["agreed"]
    return browser.post(path, {"payment": way, "agreed": agreed})


def test_a_phone_order_is_priced_as_at_the_checkout_and_leaves_the_customers_things_alone(
    staff, mug, later, mailoutbox
):
    make.tax("10"), make.shipping("5.00"), make.coupon("TEN", percent=10)
    express, user = make.shipping("15.00", "Express"), make.customer("1000.00")
    sandbox.save_method(user)
    carts.add(Shopper(user), mug.pk, 3)
    order = take(staff, mug, 2, customer=user.pk, coupons=["ten"], shipping_method=express.pk)
    later()
    # (40.00 - 4.00 + 15.00) and 10% tax.
    assert (text(order.due), order.status, order.channel) == ("56.10", "unpaid", "staff")
    assert (balance(user), carts.count(Shopper(user)), in_stock(mug)) == ("1000.00", 3, 3)
    assert (funds.payments_of(order).count(), Cart.objects.count()) == (0, 1)
    (sent,) = [each for each in mailoutbox if each.to == [user.email]]
    assert f"Pay now:\n{access.pay_link(order)}" in sent.body


def test_the_preview_places_nothing_and_holds_the_order_to_its_total(staff, mug):
    body = {"items": [{"variant": mug.pk}], "email": "new@example.com", "new_address": make.ADDRESS}
    preview = staff.post(f"{NEW}preview/", body)
    assert preview.json()["steps"][0] == "Ordered 1 × Mug, for $20.00."
    assert staff.post("/api/v1/staff/orders/quote/", body).json()["total"] == "20.00"
    assert (Order.objects.count(), Cart.objects.count(), in_stock(mug)) == (0, 0, 5)
    make.tax("10")
    assert staff.post(NEW, body, HTTP_IF_MATCH=preview["ETag"]).status_code == 412
    seen = staff.post(f"{NEW}preview/", body)["ETag"]
    assert staff.post(NEW, body, HTTP_IF_MATCH=seen).status_code == 201


def test_an_email_leads_to_an_account_only_once_it_is_verified(staff, mug):
    user = make.customer(email="kim@example.com")
    assert take(staff, mug, email="Kim@Example.com", new_address=make.ADDRESS).customer is None
    emails.verify_main(user)
    assert take(staff, mug, email="Kim@Example.com").customer == user


def test_an_earlier_guest_needs_no_address_and_gets_no_second_use_of_a_coupon(staff, mug):
    make.coupon("ONCE", percent=10, customer_limit=1)
    who = {"email": "guest@example.com"}
    first = take(staff, mug, **who, new_address=make.ADDRESS | {"line1": "9 Oak"}, coupons=["ONCE"])
    assert take(staff, mug, **who).line1 == first.line1
    again = staff.post(NEW, {"items": [{"variant": mug.pk}], "coupons": ["ONCE"], **who})
    assert (again.status_code, Order.objects.count()) == (409, 2)


def test_what_the_checkout_refuses_staff_cannot_place(staff, mug):
    make.shipping()
    one, user = {"items": [{"variant": mug.pk}]}, make.customer()
    abroad = make.ADDRESS | {"country": "DE", "region": "", "postcode": "10115"}
    for body in [
        one,
        one | {"email": "new@example.com"},
        one | {"customer": user.pk, "email": "other@example.com"},
        one | {"customer": user.pk, "new_address": abroad},
        one | {"customer": user.pk, "coupons": ["NONE"]},
        one | {"customer": make.customer(is_active=False).pk},
        {"customer": user.pk, "items": [{"variant": mug.pk, "quantity": 6}]},
    ]:
        assert staff.post(NEW, body).status_code in (400, 404, 409), body
    assert (Order.objects.count(), Cart.objects.count()) == (0, 0)


def test_the_items_wait_a_week_from_the_latest_link(staff, mug, later):
    order = take(staff, mug, customer=make.customer().pk)
    later(days=6)
    act(staff, order, "pay-link")
    later(days=6)
    assert in_stock(mug) == 4
    later(days=2)
    assert (Order.objects.get().status, in_stock(mug)) == ("expired", 5)
    assert "is closed" in Client().get(access.pay_path(order)).text


def test_the_link_takes_a_payment_and_opens_nothing_else(staff, mug, later):
    user, browser = make.customer("1000.00"), Client()
    saved = sandbox.save_method(user, "Secret Visa")
    order = take(staff, mug, customer=user.pk)
    for way in ("deposit", "saved", f"saved-{saved.pk}"):
        page = pay(browser, order, way).text
        assert "Secret Visa" not in page and "1,000.00" not in page
    assert not funds.payments_of(order)
    pay(browser, order)
    later()
    payment = funds.payments_of(order).get()
    sandbox.pay(payment)
    assert browser.get(order.get_absolute_url()).status_code == 404
    thanks = browser.get(payment.return_path).text
    assert "Thank you" in thanks and order.line1 not in thanks
    assert (Order.objects.get().status, balance(user)) == ("confirmed", "1000.00")


def test_a_link_is_for_its_own_order_and_the_amount_that_it_showed(staff, mug):
    user, browser = make.customer(), Client()
    order, other = take(staff, mug, customer=user.pk), take(staff, mug, customer=user.pk)
    forged = re.sub(r"/\d+\.", f"/{other.pk}.", access.pay_path(order))
    assert browser.get(forged).status_code == 404
    seen = browser.get(access.pay_path(order)).context["agreed"]
    act(staff, order, "items", add=[{"variant": mug.pk}])
    assert "$40.00" in pay(browser, order, agreed=seen).text
    assert not funds.payments_of(order)


def test_cash_confirms_an_order_and_goes_back_by_hand(api, staff, mug):
    order = take(staff, mug, customer=make.customer().pk)
    seller = api(member("orders.add_order", "orders.change_order"))
    assert act(seller, order, "mark-paid", paid_by="Cash").status_code == 403
    assert act(staff, order, "mark-paid", paid_by="Cash").json()["pay_link"] is None
    assert (order.status, order.documents.get().paid_by) == ("confirmed", "Cash")
    assert act(staff, order, "mark-paid", paid_by="Cash").status_code == 409
    by_staff(order, cancel)
    assert [amount for amount, _how in refunds_of(order)] == ["20.00"]
    assert funds.payments_of(order).get().refunds.get().status == "pending"


def test_more_to_pay_gives_a_link_unless_staff_say_otherwise(staff, mug, later, mailoutbox):
    Shop.objects.filter(pk=Shop.current().pk).update(bank_details="Bank")
    user, one = make.customer("100.00"), [{"variant": mug.pk}]
    order = make.order(user, {mug: 1})
    link = act(staff, order, "items", add=one).json()["pay_link"]
    later()
    assert (balance(user), text(order.due)) == ("80.00", "20.00")
    assert link in mailoutbox[-1].body
    later(days=8)
    assert (Order.objects.get().due, in_stock(mug)) == (0, 4)
    act(staff, order, "items", add=one, payment="original")
    assert (balance(user), order.due) == ("60.00", 0)


def test_removing_everything_needs_the_right_to_cancel(api, mug):
    order = make.order(make.customer(), {mug: 1})
    editor = api(member("orders.change_order"))
    answer = act(editor, order, "items", remove=[{"line": line_ids(order)[0]}])
    assert (answer.status_code, order.status) == (409, "confirmed")


def test_staff_start_a_return_or_an_exchange_after_the_period(api, staff, mug, later):
    user = make.customer()
    order = make.deliver(make.order(user, {mug: 2}))
    later(days=80)
    one = {"line": line_ids(order)[0]}
    assert api(user).post(f"/api/v1/orders/{order.pk}/return/", {"items": [one]}).status_code == 409
    assert act(staff, order, "return", items=[one]).status_code == 200
    assert act(staff, order, "exchange", items=[one | {"variant": mug.pk}]).status_code == 200
    assert act(staff, order, "return", items=[one]).status_code == 409
    assert [(each.status, each.refund) for each in order.returns.order_by("pk")] == [
        ("approved", 2000),
        ("approved", 0),
    ]


@pytest.mark.postgres
def test_items_are_found_by_sku_or_by_name_and_options(staff):
    small = make.variant(name="Oxford shirt", sku="OX-S", options=[["Size", "S"]])
    large = make.variant(of=small, sku="OX-XL", options=[["Size", "XL"], ["Colour", "Sky blue"]])
    make.variant(of=small, is_active=False), make.variant(name="Mug")
    for asked, found in [
        ("ox-xl", [large]),
        ("oxf shirts", [small, large]),
        ("oxford shirt blue", [large]),
        ("oxford shirt green", []),
        ("kettle (", []),
    ]:
        rows = staff.get("/api/v1/staff/variants/", {"q": asked}).json()["results"]
        assert [row["id"] for row in rows] == [each.pk for each in found], asked


def test_roles_that_could_change_and_refund_orders_gain_taking_one(db):
    for role in Group.objects.all():
        role.permissions.remove(*role.permissions.filter(codename="add_order"))
    import_module("shop.orders.migrations.0016_staff_take_orders").grant(apps, None)
    gained = Group.objects.filter(permissions__codename="add_order")
    assert {each.name for each in gained} == {"Manager", "Support"}


def test_the_admins_form_places_an_order_once_and_only_at_the_total_that_it_showed(client, mug):
    client.force_login(make.owner())
    page = "/admin/orders/new/"
    typed = make.ADDRESS | {"email": "new@example.com", f"items-{mug.pk}": 2, "once": "a"}
    assert "postcode" in client.post(page, typed | {"postcode": "1"}).context["form"].errors
    assert "coupons" in client.post(page, typed | {"coupons": "NONE"}).context["form"].errors
    seen = client.post(page, typed).context["agreed"]
    make.tax("10")
    again = client.post(page, typed | {"agreed": seen})
    assert "$44.00" in again.text and not Order.objects.exists()
    for _twice in range(2):
        assert client.post(page, typed | {"agreed": again.context["agreed"]}).status_code == 302
    assert text(Order.objects.get().total) == "44.00"
