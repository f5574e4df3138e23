import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from shop.actions import shelves
from shop.sales.models import Variant
from tests.shop import factories as make
from tests.shop.sales.test_admin import Form

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]
GRID, API = "/admin/sales/stock/", "/api/v1/staff/stock/"


@pytest.fixture(autouse=True)
def _signed_in(client):
    client.force_login(make.owner())


def drawn(client, page=None):
    rows = list(Variant.objects.values_list("pk", flat=True))
    return Form(page or client.get(GRID)).values | {"row": rows}


def state():
    return list(Variant.objects.order_by("pk").values_list("regular_price", "stock"))


def test_a_sale_while_the_grid_is_open_is_not_lost_and_a_second_send_adds_nothing(client):
    counted, delivered, left = (make.variant("5.00", 10) for _ in range(3))
    sent = drawn(client) | {f"{counted.pk}-on_hand": "8", f"{delivered.pk}-add": "+20"}
    make.order(make.customer(), {counted: 1, delivered: 1, left: 1})
    shelves.change([shelves.Edit(left.pk, regular_price=600)])
    for _ in range(2):
        assert client.post(GRID, sent).status_code == 302
        assert state() == [(500, 7), (500, 29), (600, 9)]


@pytest.mark.parametrize(
    ("cell", "typed"), [("regular_price", "€5"), ("add", "-11"), ("on_hand", ""), ("on_hand", "1")]
)
def test_a_bad_cell_changes_nothing_and_is_named(client, cell, typed):
    good, bad = make.variant("5.00", 10), make.variant("5.00", 10, name="Jug")
    make.order(make.customer(), {bad: 2})
    page = client.post(GRID, drawn(client) | {f"{good.pk}-add": "3", f"{bad.pk}-{cell}": typed})
    assert "Jug" in page.context["refused"].message
    assert [list(row.errors) for row in page.context["rows"]] == [[], [cell]]
    assert drawn(client, page)[f"{good.pk}-add"] == "3"
    assert state() == [(500, 10), (500, 8)]


def test_a_newer_value_is_replaced_only_once_it_has_been_shown(client):
    mug = make.variant("5.00", 10)
    sent = drawn(client) | {f"{mug.pk}-regular_price": "7"}
    shelves.change([shelves.Edit(mug.pk, regular_price=600, add=5)])
    page = client.post(GRID, sent)
    assert "This changed to $6.00" in page.text
    client.post(GRID, drawn(client, page))
    assert state() == [(700, 15)]


def test_the_api_previews_and_changes_many_at_once(client):
    mug, jug = make.variant("5.00", 1, name="Mug", backorders=True), make.variant("5.00", 1)
    make.order(make.customer(), {mug: 3})
    [row] = client.get(f"{API}?owed=true").json()["results"]
    assert (row["on_hand"], row["promised"], row["available"]) == (1, 3, -2)
    body = {"changes": [{"variant": mug.pk, "add": 20}, {"variant": jug.pk, "regular_price": "6"}]}
    preview = client.post(f"{API}changes/preview/", body, "application/json")
    assert preview.json()["steps"][0] == "Mug: on hand 1 → 21."
    assert client.post(f"{API}changes/", body, "application/json").status_code == 200
    assert state() == [(500, 18), (600, 1)]


def test_queries_do_not_grow_with_rows(client):
    counts = []
    for more in (1, 1, 8):
        for _ in range(more):
            make.variant("5.00", 10)
        with CaptureQueriesContext(connection) as queries:
            sent = drawn(client)
            for pk in sent["row"]:
                sent |= {f"{pk}-add": "1", f"{pk}-regular_price": str(more + len(counts))}
            assert client.post(GRID, sent).status_code == 302
        counts.append(len(queries))
    assert counts[2] <= counts[1]
