"""Accounts and guests in one list."""

import pytest
from allauth.account.models import EmailAddress
from django.db import connection
from django.test.utils import CaptureQueriesContext

from shop.accounts.shopper import Shopper
from shop.orders import customers, funds
from shop.refunds.cancellations import Credit, refund
from tests.shop import factories as make
from tests.shop.trade import by_staff, text

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]


def as_guest(email, name="Gail Guest", price="10.00"):
    where = {"new_address": make.ADDRESS | {"name": name}, "email": email}
    order = make.order(Shopper(guest=email), {make.variant(price): 1}, "card", **where)
    by_staff(order, funds.mark_paid, "Cash")
    return order


def listed(*asked, page=slice(0, 50)):
    rows = customers.Listing(*asked)[page]
    return [(each.id, each.email, each.orders, text(each.spent)) for each in rows]


def test_a_guest_is_listed_once_among_the_accounts_with_what_they_spent():
    first = make.customer(email="first@example.com")
    by_staff(as_guest("gail@example.com"), refund, Credit(amount=300))
    last = make.customer(email="last@example.com")
    as_guest("gail@example.com", price="25.00")
    everyone = [
        (last.pk, last.email, 0, "0.00"),
        (None, "gail@example.com", 2, "32.00"),
        (first.pk, first.email, 0, "0.00"),
    ]
    assert listed() == everyone
    assert listed(page=slice(1, 2)) == listed("", "guest") == everyone[1:2]
    assert listed("", "account") == everyone[::2]


def test_a_guest_is_found_by_email_or_by_any_name_that_they_gave():
    as_guest("gail@example.com", "Gail Ørsted"), as_guest("gail@example.com", "Gail Married")
    as_guest("abigail@example.com", "Abi Other")
    for asked in (" Gail@Example.com", "ørsted", "married gail"):
        assert [each.name for each in customers.Listing(asked)[:5]] == ["Gail Married"], asked
    assert (len(listed("gail")), listed("nobody")) == (2, [])


def test_a_guest_who_opens_an_account_is_listed_once_with_all_their_orders():
    as_guest("gail@example.com"), as_guest("work@example.com", "Ms Officer")
    user = make.customer(email="gail@example.com")
    make.order(user, {make.variant("5.00"): 1})
    other = EmailAddress.objects.create(user=user, email="work@example.com")
    assert listed() == [(user.pk, user.email, 2, "15.00"), (None, other.email, 1, "10.00")]
    EmailAddress.objects.update(verified=True)
    assert (
        listed() == listed("officer") == listed(other.email) == [(user.pk, user.email, 3, "25.00")]
    )
    assert customers.orders_of(user).count() == 3


def test_the_api_and_the_admin_show_guests_in_queries_that_do_not_grow(api, client):
    owner = make.owner()
    staff, counts = api(owner), []
    client.force_login(owner)
    for number in range(3):
        order = as_guest(f"guest{number}@example.com")
        with CaptureQueriesContext(connection) as queries:
            rows = staff.get("/api/v1/staff/customers/").json()["results"]
        counts.append(len(queries))
    assert counts[1] == counts[2]
    assert (rows[0]["id"], rows[0]["spent"], rows[0]["last_order"]) == (None, "10.00", order.pk)
    page = f"/admin/customers/guest/{order.pk}/"
    assert page in client.get("/admin/customers/?q=guest2").text
    assert str(order) in client.get(page).text


def test_the_pages_need_their_permissions(client):
    user = make.customer(is_staff=True)
    client.force_login(user)
    for page in ("customers", f"customers/account/{user.pk}", "orders/new"):
        assert client.get(f"/admin/{page}/").status_code == 403


def test_an_accounts_orders_in_the_api_are_those_that_it_is_counted_with(api):
    first = as_guest("gail@example.com")
    as_guest("other@example.com")
    user = make.customer(email="gail@example.com")
    second = make.order(user, {make.variant(): 1})
    rows = api(make.owner()).get("/api/v1/staff/orders/", {"customer": user.pk}).json()["results"]
    assert [row["id"] for row in rows] == [second.pk, first.pk]
