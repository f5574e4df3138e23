from shop.orders import customers
from shop.orders.past.importing import PastOrders
from tests.shop import factories as make
from tests.shop.imports.files import orders


def test_a_guest_with_only_past_orders_is_one_customer_until_they_have_an_account(load, client):
    load(PastOrders, orders({}, {"Name": "#1002"}, {"Name": "#1003", "Email": ""}))
    client.force_login(make.owner())

    for text in ("", "pat@example.com", "pat@ex"):
        [guest] = customers.Listing(text, "guest")[0:10]
        assert (guest.email, guest.orders) == ("pat@example.com", 2)
    page = f"/admin/customers/guest/{guest.key}/"
    assert page in client.get("/admin/customers/").text
    assert "1002" in client.get(page).text
    assert "pat@example.com" in client.get(f"/admin/orders/new/?for=guest-{guest.key}").text

    make.customer(email="pat@example.com")
    assert customers.Listing("", "guest")[0:10] == []
