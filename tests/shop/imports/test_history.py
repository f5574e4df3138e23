"""Who sees a past order, and that nothing can be done to one."""

import jsonschema
import pytest
from allauth.account.models import EmailAddress
from django.template.loader import render_to_string

from shop.accounts import emails
from shop.accounts.models import User
from shop.actions import registered
from shop.imports.customers import Customers
from shop.orders.models import Order, PastOrder
from shop.orders.past.importing import PastOrders
from shop.privacy import erasure
from shop.storefront.tags.order_actions import order_choice
from tests.shop import factories as make
from tests.shop.api.operations import document
from tests.shop.imports.files import customers, make_past, orders
from tests.shop.staff import in_role

EMAIL, MARKUP = "pat@example.com", "<img src=x onerror=x()>"


@pytest.fixture
def pat(load, books):
    load(Customers, customers())
    euros = {"Name": "#1000", "Currency": "EUR", "Created at": "2024-01-01"}
    load(PastOrders, orders({}, euros, {"Name": "#999", "Email": "sam@example.com"}))
    user = User.objects.get(email=EMAIL)
    emails.verify_main(user)
    return user


def ids(client, path, **query):
    return [each["id"] for each in client.get(path, query).json()["results"]]


def test_a_customers_list_goes_on_into_the_past_on_any_page(api, pat):
    new = make.order(pat, {make.variant("0.00"): 1}, shipping_method=make.shipping("0.00").pk).pk
    client = api(pat)

    assert ids(client, "/api/v1/orders/") == [new, 1001, 1000]
    pages = [ids(client, "/api/v1/orders/", limit=1, page=n) for n in (1, 2, 3, 4)]
    assert pages == [[new], [1001], [1000], []]
    assert ids(client, "/api/v1/orders/", status="shipped") == [1001, 1000]
    assert client.get("/api/v1/orders/999/").status_code == 404


def test_past_orders_fit_the_schema_and_their_cards(api, pat):
    marked = make_past(MARKUP, EMAIL)
    for who, path, card in [
        (pat, "/api/v1/orders/", "orders"),
        (pat, "/api/v1/orders/{id}/", "order"),
        (in_role("Support"), "/api/v1/staff/orders/", "staff_orders"),
        (in_role("Support"), "/api/v1/staff/orders/{id}/", "staff_order"),
    ]:
        data = api(who).get(path.format(id=1000)).json()
        reply = document()["paths"][path]["get"]["responses"]["200"]["content"]["application/json"]
        jsonschema.validate(data, reply["schema"] | {"components": document()["components"]})
        html = render_to_string(f"cards/{card}.html", {"data": data, "tools": set()})
        assert "Order 1000" in html and "€53.81" in html, card
        assert "glaze" not in html + str(data)
        data = api(who).get(path.format(id=marked.pk)).json()
        assert MARKUP not in render_to_string(f"cards/{card}.html", {"data": data, "tools": set()})


def test_the_account_pages_show_them_with_nothing_to_do(client, pat):
    client.force_login(pat)
    for page in ("/account/", "/orders/", "/orders/1001/"):
        text = client.get(page).text
        assert "Order 1001" in text and "Speckled mug" in text and "Order 999" not in text, page
    assert "/orders/1001/" not in text.partition("<main")[2].partition("</main")[0]
    assert client.get("/orders/1001/cancel/").status_code == 409


def test_every_action_is_refused_with_the_reason(api, pat):
    customer, owner = api(pat), api(make.owner())
    for client, path, staff in ((customer, "orders", False), (owner, "staff/orders", True)):
        for action in registered(Order, staff=staff):
            reply = client.post(f"/api/v1/{path}/1001/{action.route}/")
            assert reply.status_code in (400, 405, 409), action.name
    listed = customer.get("/api/v1/orders/").json()["results"]
    assert order_choice("orders_cancel", None, listed)["orders"] == []
    assert "previous shop" in order_choice("orders_cancel", listed[0], listed)["reason"]
    assert "previous shop" in customer.post("/api/v1/orders/1001/reorder/").text
    assert "previous shop" in owner.post("/api/v1/staff/orders/1001/cancel/", {"reason": "x"}).text


def test_typing_in_an_address_gives_no_history_until_it_is_confirmed(load, client, api):
    load(PastOrders, orders())
    client.post("/accounts/signup/", {"email": EMAIL, "password1": "a long new secret"})
    squatter, other = User.objects.get(), make.customer("0.00")
    EmailAddress.objects.create(user=other, email=EMAIL)

    assert "1001" not in client.get("/orders/").text.partition("<main")[2]
    for user in (squatter, other, None):
        assert ids(api(user), "/api/v1/orders/") == []
        assert api(user).get("/api/v1/orders/1001/").status_code == 404
    assert api(squatter).get("/api/v1/account/export/").json()["more"]["past_orders"] == []
    erasure.erase(squatter)
    assert PastOrder.objects.get().email == EMAIL

    EmailAddress.objects.filter(user=other, email=EMAIL).update(verified=True)
    assert ids(api(other), "/api/v1/orders/") == [1001]


@pytest.mark.postgres
def test_staff_find_them_but_never_among_the_work_to_do(api, client, pat):
    staff, path = api(user := in_role("Support")), "/api/v1/staff/orders/"
    for query, found in [
        ({"q": "#1001"}, [1001]),
        ({"q": "SAM@example.com"}, [999]),
        ({"q": "núñez speckled", "until": "2024-12-31"}, [1000]),
        ({"customer": pat.pk, "item": "sock-g", "coupon": "tenoff"}, [1001, 1000]),
        ({"status": "shipped"}, []),
        ({"status": "to_ship"}, []),
        ({"changed_since": "2020-01-01T00:00Z"}, []),
    ]:
        assert ids(staff, path, **query) == found, query
    figures = staff.get(f"/api/v1/staff/customers/{pat.pk}/").json()
    assert (figures["orders"], figures["spent"]) == (2, "53.81")

    client.force_login(user)
    assert "1 past order matches" in client.get("/admin/orders/order/?q=1001").text
    assert "Order 1000" in client.get(f"/admin/customers/account/{pat.pk}/").text
    assert "glaze" in client.get("/admin/orders/pastorder/1001/change/").text


def test_they_follow_an_account_that_gives_up_its_old_address(api, client, pat):
    client.force_login(pat)
    EmailAddress.objects.create(user=pat, email="new@example.com", verified=True)
    client.post("/accounts/email/", {"action_primary": "", "email": "new@example.com"})
    client.post("/accounts/email/", {"action_remove": "", "email": EMAIL})

    assert list(emails.verified(pat)) == ["new@example.com"]
    assert ids(api(pat), "/api/v1/orders/") == [1001, 1000]


def test_they_are_exported_and_erased_and_no_import_brings_the_buyer_back(api, load, pat):
    exported = api(pat).get("/api/v1/account/export/").json()["more"]["past_orders"]
    assert [each["address"]["line1"] for each in exported] == ["12 Elm St"] * 2

    erasure.erase(pat)
    load(PastOrders, orders({"Financial Status": "refunded"}, {"Name": "#1002"}))
    left = str(list(PastOrder.objects.exclude(pk=999).values()))
    assert PastOrder.objects.count() == 4
    assert not [word for word in (EMAIL, "Núñez", "Elm", "glaze", "02134") if word in left]


def test_asking_for_a_past_orders_link_tells_only_its_buyer_the_way_in(
    client, pat, later, mailoutbox
):
    for number, email in (("#1001", EMAIL), ("999", "sam@example.com"), ("999", EMAIL)):
        client.post("/orders/find/", {"number": number, "email": email})
    later()
    assert [(each.to, "/signup/" in each.body) for each in mailoutbox] == [
        ([EMAIL], False),
        (["sam@example.com"], True),
    ]
