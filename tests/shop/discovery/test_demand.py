"""The record of searches with no good result."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.auth.models import Group, Permission
from django.db import connection, transaction

from shop.discovery import demand
from shop.discovery.demand import Sought
from shop.discovery.models import MissedSearch
from shop.operations import sweeper
from shop.orders.reports import Period
from tests.operations.processes import eventually
from tests.shop import factories as make
from tests.shop.sales.shelf import product
from tests.shop.staff import in_role, member

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]
API = "/api/v1/products/"


@pytest.fixture(autouse=True)
def shirt():
    return product("Blue shirt", 3000)


def sought():
    return demand.most_sought(Period.of(), 1000)


def test_pages_and_the_api_add_up_with_the_most_sought_first(client, api):
    client.get("/products/", {"q": "purple shirt"})
    client.get("/products/", {"q": " Laptop?"})
    demand.store()
    api(make.customer()).get(API, {"q": "laptop"})
    client.get(API, {"q": "shirt", "max_price": "20"})
    client.get(API, {"q": "shirt"})
    assert sought() == [
        Sought("laptop", "", 2, nothing=2, near=0),
        Sought("shirt", "≤ $20.00", 1, nothing=1, near=0),
        Sought("purple shirt", "", 1, nothing=0, near=1),
    ]


def test_only_a_shoppers_first_page_counts(client, api):
    for path in ("/products/", API):
        client.get(path, {"q": "purple shirt", "page": 2})
        client.get(path, {"max_price": "1"})
    client.get("/products/", {"q": "laptop"}, headers={"X-Background": "1"})
    client.get("/suggestions/", {"q": "laptop"})
    client.get(f"{API}suggestions/", {"q": "laptop"})
    api(member()).get(API, {"q": "laptop"})
    assert sought() == []


@pytest.mark.parametrize(
    "typed",
    [
        "orders of pat@example.com",
        "pat＠example",
        "pat @ example.com",
        "pat (at) example dot com",
        "call +1 (555) 010-9999",
        "4242 4242 4242 4242",
        "4242\u200b4242\u200b4242",
        "٠٥٥٥٠١٠٩٩٩",
        "word " * 19 + "4242424242424242",
    ],
)
def test_what_looks_like_an_email_a_phone_or_a_card_is_not_kept(client, typed):
    client.get("/products/", {"q": typed})
    client.get("/products/", {"q": "shirt", "option.Size": typed})
    assert sought() == []


@pytest.mark.parametrize("typed", ["wh-1000xm4", "rug 120 x 180", "laptop between 500 and 1000"])
def test_a_model_number_a_size_or_a_price_is_kept(client, typed):
    client.get("/products/", {"q": typed})
    assert [row.words for row in sought()] == [typed]


def test_a_flood_is_bounded_and_does_not_push_out_what_several_sought(client, monkeypatch):
    monkeypatch.setattr(demand, "ROWS_A_DAY", 3)
    monkeypatch.setattr(demand, "MAX_PENDING", 4)
    for typed in ["laptop", "laptop", *(f"junk {number}" for number in range(6))]:
        client.get(API, {"q": typed})
    assert [row.words for row in sought()] == ["laptop", "junk 1", "junk 2"]


def test_one_network_counts_only_so_often(client, time_machine):
    time_machine.move_to("2030-01-01 12:00Z")
    for _ in range(demand.FROM_ONE_NETWORK.times + 5):
        assert client.get(API, {"q": "laptop"}).status_code == 200
    client.get(API, {"q": "laptop"}, REMOTE_ADDR="192.0.2.1")
    assert sought()[0].searches == demand.FROM_ONE_NETWORK.times + 1


def test_the_report_goes_by_period_and_a_year_later_all_is_forgotten(client, api, later):
    client.get(API, {"q": "laptop"})
    manager, path = api(in_role("Manager")), "/api/v1/staff/reports/demand/"
    row = {"words": "laptop", "filters": "", "searches": 1, "nothing": 1, "near": 0}
    assert manager.get(path).json()["results"] == [row]
    later(days=31)
    sweeper.tidy()
    assert manager.get(path).json()["results"] == []
    assert manager.get(path, {"start": "2020-01-01"}).json()["results"] == [row]
    later(days=336)
    sweeper.tidy()
    assert not MissedSearch.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_a_search_does_not_wait_for_a_writer_and_is_stored_after_it(client, shirt):
    client.get("/")  # The first visit makes the shop's own row.
    with transaction.atomic():
        shirt.save()
        with ThreadPoolExecutor(1) as other:
            assert other.submit(search_and_hang_up, client).result(timeout=3) == 200
    assert eventually(MissedSearch.objects.exists)


def search_and_hang_up(client):
    with closing(connection):
        return client.get("/products/", {"q": "laptop"}).status_code


def test_the_dashboard_leads_to_the_search_and_to_a_synonym(client):
    client.get("/products/", {"q": "<i>anorak"})
    client.force_login(in_role("Support"))
    assert "anorak" not in client.get("/admin/").text
    client.force_login(in_role("Manager"))
    page, synonym = client.get("/admin/").text, "/admin/sales/synonyms/add/?words=%3Ci%3Eanorak"
    assert "/products/?q=%3Ci%3Eanorak" in page and synonym in page and "<i>anorak" not in page
    assert 'value="&lt;i&gt;anorak"' in client.get(synonym).text


def test_an_upgrade_lets_managers_see_it_whatever_their_role_is_called():
    Group.objects.filter(name="Manager").update(name="Boss")
    Permission.objects.filter(codename="view_missedsearch").delete()
    import_module("shop.discovery.migrations.0002_managers_see_demand").grant(apps, None)
    seeing = Group.objects.filter(permissions__codename="view_missedsearch")
    assert [role.name for role in seeing] == ["Boss"]
