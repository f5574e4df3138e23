import re

import pytest
from allauth.account.models import EmailAddress
from django.core.management import call_command

from shop.accounts.shopper import Shopper
from shop.orders.changes import Actor, changing
from shop.privacy import erasure
from shop.refunds import cancellations
from shop.sales import services, stock, stock_alerts
from shop.sales.models import StockAlert
from tests.shop import factories as make

pytestmark = pytest.mark.postgres
ALERTS = "/api/v1/stock-alerts/"


@pytest.fixture
def gone(db):
    return make.variant(in_stock=0, name="Beanie", sku="B-1")


@pytest.fixture
def told(later, mailoutbox):
    def addresses():
        later()
        return [each.to[0] for each in mailoutbox if "is back in stock" in each.subject]

    return addresses


def ask(client, variant, email="pat@example.com"):
    return client.post(ALERTS, {"variant": variant.pk, "email": email})


@pytest.mark.parametrize("way", ["counted", "untracked", "cancelled", "imported", "published"])
def test_one_email_goes_by_whatever_way_stock_returns(api, gone, told, tmp_path, way):
    stock.count({gone.pk: 1})
    order = make.order(make.customer(), {gone: 1})
    guest = api()
    for client, email in ((guest, "pat@example.com"),) * 2 + ((api(), "Pat@Example.com"),):
        assert ask(client, gone, email).status_code == 201
    if way == "published":
        services.change_product(gone.product_id, {"status": "draft"})
        stock.count({gone.pk: 3})
    assert told() == []
    match way:
        case "counted" | "untracked":
            services.count_stock(gone.pk, 3 if way == "counted" else None)
        case "cancelled":
            with changing(order.pk, Actor.staff(None)) as change:
                cancellations.cancel(change)
        case "imported":
            (file := tmp_path / "stock.csv").write_text("sku,name,price,stock\nB-1,Beanie,50,4\n")
            call_command("import_products", str(file), "--update-stock")
        case "published":
            services.change_product(gone.product_id, {"status": "active"})
    assert told() == ["pat@example.com"]
    stock.count({gone.pk: 9})
    stock_alerts.send()
    assert told() == ["pat@example.com"] and not StockAlert.objects.exists()


def test_what_sold_out_again_before_the_email_is_still_waited_for(api, gone, told):
    ask(api(), gone)
    stock.count({gone.pk: 1})
    stock.count({gone.pk: 0})
    assert told() == [] and StockAlert.objects.exists()


def test_the_link_in_the_email_stops_it_with_no_sign_in(api, client, gone, told, mailoutbox):
    page = gone.product.get_absolute_url()
    assert "Email me when it is back" in client.get(page).text
    client.post(f"{page}stock-alert/", {"alert-variant": gone.pk, "alert-email": "pat@example.com"})
    ask(api(), gone)
    ask(api(), gone, "sam@example.com")
    told()
    link, reader = re.search(r"/stock-alerts/\S+", mailoutbox[0].body)[0], type(client)()
    assert "Beanie" in reader.get(link).text and StockAlert.objects.count() == 3
    reader.post(link, {"stop": gone.pk})
    stock.count({gone.pk: 1})
    assert told() == ["sam@example.com"]


def test_strangers_cannot_flood_a_mailbox_nor_reach_its_alerts(api, gone, told, mailoutbox):
    answers = [ask(api(), gone, f"pat+{number}@example.com") for number in range(7)]
    assert [each.status_code for each in answers] == [201] * 5 + [429] * 2
    told()
    assert len(mailoutbox) == 5
    assert api().get(ALERTS).json()["results"] == []
    assert api().delete(f"{ALERTS}{answers[0].json()['id']}/").status_code == 404


def test_there_is_no_alert_for_what_is_in_stock_or_hidden_or_without_an_address(api, gone):
    assert "you can order it now" in ask(api(), make.variant()).text
    assert api().post(ALERTS, {"variant": gone.pk}).status_code == 400
    services.change_product(gone.product_id, {"status": "draft"})
    assert ask(api(), gone).status_code == 404


def test_alerts_are_exported_and_erased_with_those_asked_for_as_a_guest(api, gone):
    user = make.customer("0")
    EmailAddress.objects.create(user=user, email=user.email, verified=True)
    api(user).post(ALERTS, {"variant": gone.pk})
    ask(api(), make.variant(in_stock=0), user.email)
    ask(api(), gone)
    assert len(api(user).get("/api/v1/account/export/").json()["stock_alerts"]) == 2
    erasure.erase(user)
    assert [each.email for each in StockAlert.objects.all()] == ["pat@example.com"]


def test_staff_see_how_many_people_wait_and_nobody_waits_for_ever(api, client, gone, later):
    for guest, email in enumerate(("a@example.com", "a@example.com", "b@example.com")):
        stock_alerts.create(Shopper(guest=str(guest)), gone.pk, email)
    [row] = api(owner := make.owner()).get("/api/v1/staff/stock-alerts/").json()["results"]
    assert (row["name"], row["waiting"]) == ("Beanie", 2)
    client.force_login(owner)
    assert "Most wanted" in client.get("/admin/sales/stockalert/").text
    later(days=366)
    stock_alerts.forget_old()
    assert not StockAlert.objects.exists()
