from datetime import UTC, datetime, timedelta
from enum import Enum
from typing import NamedTuple
from uuid import uuid4

import pytest
from django.db import IntegrityError, connection, transaction
from django.db.models import F, Q
from django.db.models.functions import Length
from django.test.utils import CaptureQueriesContext
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import precompiled
from chat.models import Conversation, Memory
from shop.accounts.models import User

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]

START = datetime(2030, 1, 1, tzinfo=UTC)
TITLES = ["", "plain", "100%", "%s", "it's", "Ünï", '"; DROP TABLE x; --']
LEASES = [uuid4(), uuid4(), None]


@pytest.fixture
def rows():
    user = User.objects.create_user("owner@example.com")
    for n in range(21):
        conversation = Conversation.objects.create(
            user=user if n % 2 else None,
            title=TITLES[n % len(TITLES)],
            lease=LEASES[n % len(LEASES)],
            size=n,
            updated=START + timedelta(hours=n),
        )
        Memory.objects.create(conversation=conversation, turn=n, message={"n": [n]})


def matching(titles, lease, since, least, newest_first):
    found = Conversation.objects.filter(
        Q(title__in=titles) | Q(lease=lease), updated__gte=since, size__gte=least
    )
    return found.order_by("-size" if newest_first else "size")


def fields(row):
    return row and {field.attname: getattr(row, field.attname) for field in row._meta.fields}


READINGS = {
    "instances": (
        lambda found: found.select_related("user").annotate(length=Length("title")),
        lambda row: (fields(row), fields(row.user), row.length, row._state.db),
    ),
    "deferred": (lambda found: found.only("lease")[:5], fields),
    "tuples": (lambda found: found.values_list("updated", "memories__message", "pk"), tuple),
    "flat": (lambda found: found.values_list("for_staff", flat=True), repr),
    "distinct": (lambda found: found.values_list("title").distinct(), tuple),
}
COMPILED = {
    name: precompiled.select(lambda *given, narrow=narrow: narrow(matching(*given)))
    for name, (narrow, _) in READINGS.items()
}


@pytest.mark.parametrize("reading", READINGS)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    arguments=st.tuples(
        st.lists(st.sampled_from(TITLES), max_size=3).map(tuple),
        st.sampled_from(LEASES),
        st.builds(
            lambda hours, zone: (START + timedelta(hours=hours)).astimezone(zone),
            st.integers(-1, 22),
            st.timezones(),
        ),
        st.integers(-1, 22),
        st.booleans(),
    )
)
def test_a_select_gives_what_the_orm_gives(rows, reading, arguments):
    narrow, seen = READINGS[reading]
    expected = narrow(matching(*arguments))
    assert [*map(seen, COMPILED[reading](*arguments))] == [*map(seen, expected)]


def test_a_statement_is_built_once_for_each_shape_and_run_on_every_call(rows):
    built = []

    @precompiled.select
    def sizes(titles, lease):
        built.append(lease)
        found = Conversation.objects.filter(title__in=titles, lease=lease)
        return found.values_list("size", flat=True)

    assert sizes(("plain",), None) == [8]
    Conversation.objects.filter(size=8).update(size=80)
    with CaptureQueriesContext(connection) as queries:
        assert sizes(("plain",), None) == [80]
        assert sizes(("100%",), None) == [2]
    assert (len(built), len(queries)) == (1, 2)
    assert sizes(("plain",), LEASES[1]) == [1]
    assert len(built) == 2


def test_a_filter_that_nothing_can_match_gives_nothing(rows):
    def among(titles):
        return Conversation.objects.filter(title__in=titles)

    assert precompiled.select(among)(()) == []
    assert precompiled.update(lambda titles: (among(titles), {"size": 0}))(()) == 0


def test_an_update_changes_the_rows_that_match_and_counts_them(rows):
    @precompiled.update
    def grow(title, by, lease, now):
        changes = {"size": F("size") + by, "lease": lease, "updated": now}
        return Conversation.objects.filter(title=title), changes

    lease = uuid4()
    assert [grow("%s", 100, lease, START), grow("absent", 1, lease, START)] == [3, 0]
    changed = Conversation.objects.filter(lease=lease, updated=START).order_by("size")
    assert [each.size for each in changed] == [103, 110, 117]


def test_a_failed_update_spoils_its_transaction_as_the_orm_s_does(rows):
    resize = precompiled.update(lambda size: (Conversation.objects.all(), {"size": size}))
    with transaction.atomic():
        with pytest.raises(IntegrityError):
            resize(-1)
        assert transaction.get_rollback()


@pytest.mark.parametrize(
    "statement",
    [
        precompiled.select(lambda: Conversation.objects.values("size")),
        precompiled.select(lambda: Conversation.objects.prefetch_related("memories")),
        precompiled.update(lambda: (Conversation.objects.all()[:1], {"size": 0})),
        precompiled.update(lambda: (Conversation.objects.filter(user__name="x"), {"size": 0})),
    ],
)
def test_what_it_would_get_wrong_is_refused(statement):
    with pytest.raises(TypeError, match="precompiled"):
        statement()


class Order(Enum):
    UP, DOWN = "size", "-size"


class Asked(NamedTuple):
    least: int
    order: Order


def test_enums_ranges_and_named_tuples_are_part_of_the_shape(rows):
    @precompiled.select
    def sizes(asked, places):
        found = Conversation.objects.filter(size__gte=asked.least).order_by(asked.order.value)
        return found.values_list("size", flat=True)[places.start : places.stop]

    assert sizes(Asked(5, Order.UP), range(2)) == [5, 6]
    assert sizes(Asked(9, Order.UP), range(2)) == [9, 10]
    assert sizes(Asked(9, Order.UP), range(2, 3)) == [11]
    assert sizes(Asked(9, Order.DOWN), range(2)) == [20, 19]
    with pytest.raises(TypeError, match="cannot take a list"):
        sizes(Asked([9], Order.UP), range(2))
