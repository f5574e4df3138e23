from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st

from shop.core.errors import Invalid
from shop.operations import audit, sweeper
from shop.orders import amendments, daily_totals, funds, reports
from shop.orders.changes import Actor, changing
from shop.orders.reports import Period, Revenue, Step
from shop.payments import refunds
from shop.payments.models import Refund, Status
from shop.payments.sandbox import gateway
from shop.refunds import cancellations
from tests.shop import factories as make

pytestmark = pytest.mark.postgres

SPRING = Period(date(2026, 3, 1), date(2026, 5, 31))


@pytest.fixture
def at(db, time_machine):
    return lambda *moment: time_machine.move_to(datetime(*moment, tzinfo=UTC))


def refund(order, **credit):
    with changing(order.pk, Actor.staff(None)) as change:
        cancellations.refund(change, cancellations.Credit(**credit))


def test_a_credit_note_counts_when_it_is_issued_and_leaves_the_past_alone(at):
    make.tax("20")
    at(2026, 3, 10)
    order = make.order(make.customer(), {make.variant("19.99"): 3})
    at(2026, 5, 2)
    refund(order, lines={order.lines.get().pk: 1})

    rows = reports.revenue(SPRING, Step.MONTH)
    assert rows == [
        Revenue(date(2026, 3, 1), orders=1, invoiced=7196, tax=1199),
        Revenue(date(2026, 4, 1)),
        Revenue(date(2026, 5, 1), credited=2398, tax=-399, refunded=2398),
    ]
    order.refresh_from_db()
    assert reports.overall(rows).total == order.held == 4798
    assert type(rows[0].invoiced) is type(rows[2].credited) is int


def test_an_order_that_is_invoiced_anew_counts_once(at):
    at(2026, 3, 10)
    small = make.variant("10.00")
    large = make.variant("15.00", of=small)
    order = make.order(make.customer(), {small: 1})
    with changing(order.pk, Actor()) as change:
        amendments.swap(change, [amendments.Swap(change.lines[0].pk, large.pk)])

    overall = reports.overall(reports.revenue(SPRING, Step.DAY))
    assert (overall.orders, overall.net, overall.refunded) == (1, 1500, 0)
    assert [(each.units, each.net) for each in reports.best_sellers(SPRING)] == [(1, 1500)]


@pytest.mark.parametrize(
    ("step", "start"),
    [
        (Step.DAY, date(2026, 3, 31)),
        (Step.WEEK, date(2026, 3, 30)),
        (Step.MONTH, date(2026, 3, 1)),
        (Step.QUARTER, date(2026, 1, 1)),
        (Step.YEAR, date(2026, 1, 1)),
    ],
)
def test_days_are_those_of_the_shops_time_zone(at, settings, step, start):
    settings.TIME_ZONE = "America/Los_Angeles"
    user, thing = make.customer(), make.variant("10.00")
    at(2026, 4, 1, 6, 59)
    make.order(user, {thing: 1})
    at(2026, 4, 1, 7, 0)
    make.order(user, {thing: 2})

    march = Period(date(2026, 3, 1), date(2026, 3, 31))
    assert [(row.start, row.net) for row in reports.revenue(march, step) if row.net] == [
        (start, 1000)
    ]
    assert [(row.start, row.net) for row in reports.tax(march, step)] == [(start, 1000)]


def test_tax_is_split_by_rate_with_shipping_shared_among_them(at):
    at(2026, 3, 10)
    make.shipping("5.00")
    make.tax("20")
    make.tax("5.5", tax_class="books")
    make.order(
        make.customer(), {make.variant("10.00"): 1, make.variant("20.00", tax_class="books"): 1}
    )

    rows = reports.tax(SPRING, Step.QUARTER)
    assert [(row.start, row.rate, row.net, row.tax) for row in rows] == [
        (date(2026, 1, 1), Decimal("5.5"), 2333, 128),
        (date(2026, 1, 1), Decimal("20"), 1167, 233),
    ]


def test_best_sellers_go_by_the_units_that_stayed_sold(at):
    at(2026, 3, 10)
    make.shipping("5.00")
    mug, bowl, dud = (make.variant("10.00", name=name) for name in ("Mug", "Bowl", "Dud"))
    order = make.order(make.customer(), {mug: 2, bowl: 3, dud: 5})
    refund(order, lines={order.lines.get(variant=dud).pk: 5})

    sellers = reports.best_sellers(SPRING)
    assert [(each.name, each.units, each.net) for each in sellers] == [
        ("Bowl", 3, 3000),
        ("Mug", 2, 2000),
    ]


def test_low_stock_is_only_of_what_is_tracked_and_on_sale(db):
    low, out = make.variant(in_stock=5), make.variant(in_stock=0)
    make.variant(in_stock=6), make.variant(in_stock=None), make.variant("1", 0, is_active=False)

    assert list(reports.low_stock()) == [out, low]


@given(st.dates(date(1970, 1, 1), date(2990, 1, 1)), st.integers(0, 1000), st.sampled_from(Step))
def test_steps_cover_the_period_with_none_to_spare(start, days, step):
    period = Period(start, start + timedelta(days))
    steps = period.steps(step)

    assert steps == sorted(set(steps))
    assert steps[0] <= period.start and steps[-1] <= period.end
    assert all(day > period.start for day in steps[1:])
    assert Period(period.end, period.end).steps(step) == steps[-1:]


def test_a_period_that_cannot_be_reported_is_refused():
    for start, end in [(date(2026, 2, 1), date(2026, 1, 1)), (None, date.min), (None, date.max)]:
        with pytest.raises(Invalid):
            Period.of(start, end)
    with pytest.raises(Invalid, match="too many rows"):
        Period(date(2000, 1, 1), date(2026, 1, 1)).steps(Step.DAY)


def test_a_day_is_added_up_once_it_is_over_and_never_before(at, django_assert_max_num_queries):
    user, thing = make.customer(), make.variant("10.00")

    def sold():
        daily_totals.keep()
        return reports.overall(reports.revenue(SPRING, Step.MONTH)).net

    at(2026, 3, 10, 23, 59)
    make.order(user, {thing: 1})
    at(2026, 3, 11, 0, 1)
    assert sold() == 1000
    # A checkout that began before midnight commits after it.
    at(2026, 3, 10, 23, 59)
    make.order(user, {thing: 2})
    at(2026, 5, 20, 12)
    assert sold() == 3000
    make.order(user, {thing: 4})
    with django_assert_max_num_queries(7):
        assert reports.overall(reports.revenue(SPRING, Step.MONTH)).net == 7000
    assert daily_totals.kept().count() == (date(2026, 5, 20) - date(2026, 3, 10)).days


def test_a_refund_that_fails_after_its_day_is_over_stops_counting(at):
    at(2026, 3, 10)
    refund(make.order(make.customer(), {make.variant("10.00"): 1}), amount=300)
    at(2026, 3, 20)
    daily_totals.keep()
    assert reports.revenue(SPRING, Step.MONTH)[0].refunded == 300
    Refund.objects.update(status=Status.FAILED)
    assert reports.revenue(SPRING, Step.MONTH)[0].refunded == 0


def test_a_day_is_not_kept_while_one_of_its_refunds_can_still_change(at):
    at(2026, 3, 10)
    order = make.order(make.customer(), {make.variant("10.00"): 1}, payment="card")
    gateway.pay(funds.payments_of(order).get())
    refund(order, amount=1000)
    assert Refund.objects.get().status == Status.PENDING
    at(2026, 3, 12, 12)
    daily_totals.keep()
    refunds.record_outside(funds.payments_of(order).get(), "re_1", 400)
    overall = reports.overall(reports.revenue(SPRING, Step.MONTH))
    assert (overall.refunded, overall.refunds_pending) == (400, 600)


def test_sums_made_in_another_time_zone_are_not_used(at, settings):
    at(2026, 4, 1, 3)
    make.order(make.customer(), {make.variant("10.00"): 1})
    at(2026, 5, 1)
    daily_totals.keep()
    assert [row.net for row in reports.revenue(SPRING, Step.MONTH)] == [0, 1000, 0]
    settings.TIME_ZONE = "America/Los_Angeles"
    assert [row.net for row in reports.revenue(SPRING, Step.MONTH)] == [1000, 0, 0]


def test_the_audit_finds_a_day_whose_sums_are_wrong(at):
    at(2026, 3, 10)
    make.order(make.customer(), {make.variant("10.00"): 1})
    at(2026, 3, 12, 12)
    sweeper.tidy()
    assert audit.faults() == []
    daily_totals.kept().filter(day=date(2026, 3, 10)).update(invoiced=1)
    assert [fault[:11] for fault in audit.faults()] == ["2026-03-10:"]


def test_sqlite_finds_a_day_s_refunds_by_their_date(db):
    day = (
        daily_totals.midnight(SPRING.start),
        daily_totals.midnight(SPRING.start + daily_totals.DAY),
    )
    plan = daily_totals._refunds(*day).explain()
    assert "payments_refund_created" in plan or connection.vendor != "sqlite"
