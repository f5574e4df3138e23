import asyncio
import contextlib
from dataclasses import replace
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db import connections
from django.test import RequestFactory
from django.utils import timezone

from agentcore import Usage
from agentcore.drf import Pool
from chat.budgets import rates, reservations
from chat.core.errors import BudgetSpent, TooFast
from chat.core.visitors import Visitor, address_of
from chat.models import Spend
from tests.scripted_model import say


@pytest.fixture(autouse=True)
def one_minute(monkeypatch):
    monkeypatch.setattr(rates, "time", SimpleNamespace(time=lambda: 0))


def visitor(standing, number=0, address=None):
    user = None if standing == "guest" else SimpleNamespace(pk=f"{standing}{number}")
    return Visitor(user, "", standing, address or f"address{number}", "", "en")


def spend_all(who, tokens=50):
    spent = 0
    with contextlib.suppress(BudgetSpent):
        while True:
            spent += reservations.reserve(who, Usage(tokens)).tokens
    return spent


def test_strangers_can_never_use_up_the_customers_share(limits, db):
    limits(SITE_TOKENS_PER_DAY=2000, USER_TOKENS_PER_DAY=200, GUEST_TOKENS_PER_DAY=100)
    assert sum(spend_all(visitor("guest", n)) for n in range(20)) == 400
    assert sum(spend_all(visitor("newcomer", n)) for n in range(20)) == 600
    assert [spend_all(visitor("customer", n, "one")) for n in range(6)] == [200] * 5 + [0]


def test_each_guest_address_and_the_newcomers_at_one_have_an_allowance(limits, db):
    limits(USER_TOKENS_PER_DAY=200, GUEST_TOKENS_PER_DAY=100)
    assert [spend_all(visitor("guest", n, "one")) for n in range(2)] == [100, 0]
    assert [spend_all(visitor("newcomer", n, "one")) for n in range(3)] == [200, 200, 0]


@pytest.mark.parametrize("standing", ["guest", "newcomer"])
@pytest.mark.parametrize("given", [{}, {"SITE_TOKENS_PER_DAY": 10_000_000}])
def test_a_few_addresses_cannot_spend_what_all_strangers_share(limits, db, standing, given):
    limits(**given)
    for address in range(8):
        for account in range(3):
            spend_all(visitor(standing, f"{address}-{account}", f"greedy{address}"), 100_000)
    assert all(reservations.reserve(visitor(standing, n), Usage(10_000)) for n in range(50))


def test_one_ipv6_network_cannot_spend_it_from_many_subscribers(limits, db):
    limits(SITE_TOKENS_PER_DAY=10_000_000)
    home = [replace(visitor("guest", n), network="one /48") for n in range(20)]
    assert sum(spend_all(each, 20_000) for each in home) <= 200_000


def test_by_default_guests_have_room_for_thousands_of_turns_a_day(limits, db):
    limits()
    assert sum(spend_all(visitor("guest", n), 100_000) for n in range(60)) / 5_000 > 3_000


@pytest.mark.postgres
async def test_requests_at_once_cannot_overspend(limits, transactional_db):
    limits(SITE_TOKENS_PER_DAY=1000)

    def spend(number):
        try:
            return spend_all(visitor("customer", number))
        finally:
            connections.close_all()

    pool = Pool(6)
    assert sum(await asyncio.gather(*(pool.run(spend, number) for number in range(6)))) == 1000


def test_one_guests_flood_costs_the_others_nothing(limits):
    limits(GUEST_MESSAGES_PER_MINUTE=2, SITE_MESSAGES_PER_MINUTE=20)

    def accepted(who):
        with contextlib.suppress(TooFast):
            rates.count_message(who)
            return True
        return False

    assert sum(accepted(visitor("guest")) for _ in range(100)) == 2
    assert sum(accepted(visitor("guest", n)) for n in range(1, 100)) == 2
    assert accepted(visitor("newcomer"))


def test_a_guests_rate_holds_across_sockets_of_one_address(connect, limits):
    limits(GUEST_MESSAGES_PER_MINUTE=1)
    assert "error" not in connect(address="192.0.2.1").say("what is on").types
    assert connect(address="192.0.2.1").say("what is on").types == ["error", "done"]
    assert "error" not in connect(address="192.0.2.2").say("what is on").types


def test_an_ipv6_subscriber_is_one_address():
    def address(ip):
        return address_of(RequestFactory().get("/", REMOTE_ADDR=ip))

    assert address("2001:db8::1") == address("2001:db8::2") != address("2001:db8:0:1::1")
    assert address("::ffff:192.0.2.1") == address("192.0.2.1") != address("::ffff:192.0.2.2")


def test_what_is_charged_is_what_was_used_and_to_the_right_share(connect, person, model):
    model.always = say("Hello", usage=(100, 10))
    regular = person("old", date_joined=timezone.now() - timedelta(days=30))
    for who in (None, person(), regular):
        connect(who).say("Hi")
    used = dict(Spend.objects.values_list("scope", "tokens"))
    assert (used["all guests"], used["all newcomers"], used["site"]) == (110, 110, 330)


def nobody(user):
    return False


def test_the_site_says_who_is_a_known_customer(connect, person, model, settings):
    settings.CLERK = {**settings.CLERK, "IS_CUSTOMER": f"{__name__}.nobody"}
    model.always = say("Hello")
    connect(person(date_joined=timezone.now() - timedelta(days=300))).say("Hi")
    assert Spend.objects.get(scope="all newcomers").tokens > 0


def test_a_spent_budget_asks_no_model_and_guided_mode_takes_over(connect, model, limits):
    limits(GUEST_TOKENS_PER_DAY=10_000)
    model.script(say("Hello", usage=(9_000, 10)))
    connect().say("Hi")
    frames = connect().say("what is on")
    assert frames.one("error")["code"] == "budget"
    assert frames.one("tool_result")["tool"] == "shows_list"
    assert len(model.requests) == 1
