"""Reading Shopify's orders, and numbering new ones after them."""

from datetime import UTC, datetime

import pytest
from django.apps import apps
from django.core.management.sql import emit_post_migrate_signal
from django.db import connection
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from shop.core.models import Shop
from shop.core.sheets import BadFile
from shop.orders import order_numbers
from shop.orders.models import PastOrder
from shop.orders.past.importing import PastOrders
from tests.shop import factories as make
from tests.shop.backoffice.test_actions import act
from tests.shop.imports.files import MUGS, ORDER_COLUMNS, SOCKS, order_rows, orders, table
from tests.shop.trade import refused


def buy():
    return make.order(make.customer(), {make.variant(): 1})


def sums(order):
    return {name: amount for name, _detail, amount, _is_total in order.shown_sums}


@pytest.mark.postgres
def test_an_order_is_kept_as_it_was_sold_and_no_other_table_changes(load, books, mailoutbox):
    make.variant(sku="MUG-1")
    others = [each for each in apps.get_models() if each is not PastOrder]
    before = [list(each.objects.values()) for each in others]
    load(PastOrders, orders())

    order = PastOrder.objects.get()
    assert (order.reference, order.email, order.status) == ("#1001", "pat@example.com", "shipped")
    assert order.created == datetime(2025, 3, 2, 4, 30, tzinfo=UTC)
    assert (order.postcode, order.billing_address) == ("02134", None)
    assert [(each["sku"], each["quantity"]) for each in order.lines] == [
        ("MUG-1", 2),
        ("SOCK-G", 1),
    ]
    assert sums(order) == {
        "Subtotal": "$50.00",
        "Discount": "-$5.00",
        "Shipping": "$6.00",
        "Tax": "$2.81",
        "Total": "$53.81",
    }
    assert [list(each.objects.values()) for each in others] == before
    assert not mailoutbox

    stored = list(PastOrder.objects.values()), order_numbers.upcoming()
    assert +load(PastOrders, orders()).counts == {"unchanged": 1}
    assert (list(PastOrder.objects.values()), order_numbers.upcoming()) == stored


def test_each_state_reads_as_the_shops_own(load):
    def state(payment, sent="fulfilled", **more):
        return {"Financial Status": payment, "Fulfillment Status": sent} | more

    cases = [
        (state("partially_refunded", **{"Refunded Amount": "10.00"}), ("shipped", "", 4381)),
        (state("refunded"), ("shipped", "refunded", 0)),
        (state("refunded", "unfulfilled", **{"Cancelled at": "2025-03-02"}), ("cancelled", "", 0)),
        (state("voided", "unfulfilled"), ("cancelled", "", 0)),
        (state("paid", "partial"), ("partly_shipped", "", 5381)),
        (state("pending", "unfulfilled"), ("unpaid", "", 0)),
        (state("partially_paid", "", **{"Outstanding Balance": "3.81"}), ("confirmed", "", 5000)),
    ]
    report = load(PastOrders, orders(*(c | {"Name": f"#{n}"} for n, (c, _) in enumerate(cases, 1))))

    found = [(x.status, x.outcome, x.spent) for x in PastOrder.objects.order_by("reference")]
    assert found == [expected for _cells, expected in cases]
    [still_open] = report.notes
    assert still_open.rows == [10, 12, 14]


@pytest.mark.parametrize(
    ("cells", "shown"),
    [
        ({"Total": "51.00"}, {"Total": "$51.00", "Including tax of": "$2.81"}),
        ({"Discount Amount": "0.00"}, {"Discount": "-$5.00"}),
        (
            {"Subtotal": "50.00", "Discount Amount": "6.00", "Total": "52.81"},
            {"Discount": "-$6.00"},
        ),
        ({"Total": "55.81"}, {"Other": "$2.00"}),
        ({"Currency": "EUR"}, {"Total": "€53.81"}),
        ({"Currency": "JPY", "Taxes": "3.00", "Total": "54.00"}, {"Total": "¥54"}),
    ],
)
def test_the_sums_add_up_to_the_files_total(load, cells, shown):
    load(PastOrders, orders(cells))
    found = sums(PastOrder.objects.get())
    assert found.items() >= shown.items()
    assert ("Other" in found) == ("Other" in shown)


def test_a_file_that_a_spreadsheet_sorted_and_saved_reads_the_same(load):
    load(
        PastOrders,
        "Name;Created at;Total;Lineitem quantity;Lineitem name;Lineitem price\n"
        "#1;02/03/2025 10:00;;1;Socks;10\n"
        "#2;25/03/2025 10:00;1.200;1;Desk;1.200\n"
        "#1;02/03/2025 10:00;50,5;2;Mug;20,25\n",
    )
    found = [(x.created.month, x.total, x.subtotal) for x in PastOrder.objects.all()]
    assert found == [(3, 120000, 120000), (3, 5050, 5050)]


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        ("Total", "lots"),
        ("Total", ""),
        ("Created at", "02/03/2025"),
        ("Lineitem quantity", "1.5"),
        ("Lineitem price", "1E+30"),
        ("Currency", "DOLLARS"),
        ("Name", ""),
    ],
)
def test_a_cell_that_cannot_be_read_is_named_and_nothing_is_imported(load, column, cell):
    with pytest.raises(BadFile, match=f'Rows? 4.*column "{column}"'):
        load(PastOrders, orders({}, {"Name": "#1002", column: cell}))
    assert not PastOrder.objects.exists()


def test_an_order_is_not_doubled_by_a_repeat_or_mixed_with_its_namesake(load):
    namesake = {"Created at": "2021-01-01 10:00:00 +0000", "Total": "9.00"}
    filled_down = [MUGS | {"Name": "#7"}, MUGS | SOCKS | {"Name": "#7"}]
    rows = [*order_rows({}) * 2, *filled_down, MUGS | namesake | {"Name": "#7"}]

    assert +load(PastOrders, table(ORDER_COLUMNS, rows)).counts == {"new": 2, "skipped": 2}
    assert +load(PastOrders, orders(namesake)).counts == {"skipped": 1}
    assert [(each.subtotal, each.total) for each in PastOrder.objects.all()] == [(5000, 5381)] * 2


def test_a_later_file_brings_the_state_up_to_date(load):
    load(PastOrders, orders())
    assert +load(PastOrders, orders({"Financial Status": "refunded"})).counts == {"changed": 1}
    assert PastOrder.objects.get().refunded == 5381


@pytest.mark.postgres
def test_no_two_orders_ever_share_a_number(load):
    first = buy().pk
    names = [f"#{first}", "113-5550-221", f"#{first + 9}", f"EU{first + 9}-A", f"#{first + 1}"]
    load(PastOrders, orders(*({"Name": name} for name in names)))

    given = [PastOrder.objects.get(reference=name).pk - first for name in names]
    assert given == [10, 11, 9, 12, 1]
    assert buy().pk == first + 13


@settings(max_examples=8, derandomize=True, suppress_health_check=list(HealthCheck), deadline=None)
@given(st.lists(st.from_regex(r"[#A]?[0-9]{1,2}(-[0-9B])?", fullmatch=True), min_size=1))
def test_any_names_leave_the_next_number_free(load, names):
    load(PastOrders, orders(*({"Name": name} for name in names)))
    assert PastOrder.objects.filter(reference__in=names).count() == len(set(names))
    assert not PastOrder.objects.filter(pk__gte=order_numbers.upcoming()).exists()


@pytest.mark.postgres
def test_the_owner_chooses_any_next_number_above_those_in_use(load, client):
    client.force_login(make.owner())
    load(PastOrders, orders())
    with refused("number_in_use"):
        order_numbers.choose(1001)
    for number in (900_000, 20_000):
        act(client, Shop.current(), "next-number", number=number)
    assert [buy().pk, buy().pk] == [20_000, 20_001]


def test_the_next_number_outlasts_a_migration_that_copies_the_table(db):
    order_numbers.choose(5000)
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM sqlite_sequence WHERE name = 'orders_order'")
    emit_post_migrate_signal(0, False, "default")
    assert order_numbers.upcoming() == 5000
