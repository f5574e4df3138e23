import asyncio
import contextlib
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest
import time_machine
from django.db import connections
from django.utils import timezone

from agentcore import Usage
from agentcore.drf import Pool
from chat import conversations
from chat.budgets import alerts, costs, reservations
from chat.core import mail
from chat.core.errors import BudgetSpent
from chat.models import Alert, Clerk, Day, Reservation, Spend, Trace
from tests.chat.budgets.test_limits import visitor
from tests.scripted_model import fail, say

NEARLY = "The clerk has used 80 percent of its monthly cap"
SPENT = "The clerk's monthly cap is spent"
FAILING = "The clerk's model is failing"


@pytest.fixture
def emails(person, mailoutbox):
    person("owner", is_staff=True, is_superuser=True)
    person("packer", is_staff=True)

    def subjects():
        assert all(mail.to == ["owner@example.com"] for mail in mailoutbox)
        return [mail.subject for mail in mailoutbox]

    return subjects


def set_cap(cap):
    """A token costs a cent."""
    Clerk(input_price=10_000, output_price=10_000, monthly_cap=cap).save()


def spend(cents, who=0):
    reservations.settle(reservations.reserve(visitor("customer", who), Usage(cents)), Usage(cents))


def showing():
    return [alerts.wording(alert)[0] for alert in alerts.current()]


def test_each_kind_of_token_has_its_price(db):
    used = Usage(input_tokens=1_000, output_tokens=100, cached_tokens=600)
    Clerk(input_price=Decimal("0.75"), output_price=Decimal("4.5")).save()
    assert costs.display(costs.tariff().price(used)) == "$0.0012"
    Clerk.objects.update(cached_price=Decimal("0.075"))
    assert costs.tariff().price(used) == 300_000 + 45_000 + 450_000


def test_a_turn_is_charged_what_it_used_and_holds_nothing_after(connect, model):
    set_cap(1_000)
    model.script(fail(503), say("Hello", usage=(100, 10)))
    connect().say("Hi")
    day = Day.objects.get()
    assert (day.requests, day.input_tokens, day.output_tokens) == (1, 100, 10)
    assert not Reservation.objects.exists()
    assert costs.display(day.cost) == costs.display(Trace.objects.get().cost) == "$1.10"


@pytest.mark.postgres
async def test_requests_at_once_cannot_pass_the_cap(emails):
    pool = Pool(6)
    await pool.run(set_cap, 2)

    def spend_all(who):
        with contextlib.suppress(BudgetSpent), contextlib.closing(connections["default"]):
            while True:
                spend(5, who)

    await asyncio.gather(*(pool.run(spend_all, who) for who in range(6)))
    assert await pool.run(costs.month_of, costs.today()) == costs.Month(2 * costs.UNIT, 0)
    assert sorted(emails()) == [NEARLY, SPENT]


def test_money_held_for_a_request_is_not_there_for_another(emails):
    set_cap(1)
    first = reservations.reserve(visitor("customer"), Usage(10, 60))
    with pytest.raises(BudgetSpent):
        spend(40)
    reservations.settle(first, Usage(10, 5))
    spend(40)
    assert emails() == []


def test_what_a_crashed_worker_held_is_free_again_and_its_input_is_counted(emails):
    with time_machine.travel(datetime(2030, 1, 5, 12, tzinfo=UTC)) as clock:
        set_cap(1)
        reservations.reserve(visitor("customer"), Usage(10, 85))
        clock.shift(timedelta(seconds=16))
        spend(40)
        clock.shift(timedelta(hours=1))
        conversations.purge_expired()
        assert costs.month_of(costs.today()) == costs.Month(costs.UNIT // 2, 0)
        assert Spend.objects.get(scope="site").tokens == 50


def test_the_owner_is_told_before_and_when_the_guests_allowance_runs_out(emails, limits):
    limits(SITE_TOKENS_PER_DAY=50_000)
    low, used_up = (
        f"Today's model allowance for guests is {s}" for s in ("running low", "used up")
    )

    def guests(numbers):
        for number in numbers:
            with contextlib.suppress(BudgetSpent):
                reservations.reserve(visitor("guest", number), Usage(1_000))
        return emails(), showing()

    with time_machine.travel(datetime(2030, 1, 5, 12, tzinfo=UTC)) as clock:
        assert guests(range(7)) == ([], [])
        assert guests(range(7, 10)) == ([low], [low])
        assert guests(range(10, 13)) == ([low, used_up], [used_up])
        clock.shift(timedelta(days=1))
        assert showing() == []


def test_the_owner_is_told_once_for_each_cap_and_month(emails):
    with time_machine.travel(datetime(2030, 1, 31, 12, tzinfo=UTC)) as clock:
        set_cap(1)
        spend(79)
        assert emails() == showing() == []
        spend(1), spend(5)
        assert emails() == showing() == [NEARLY]
        for _ in range(2):
            with pytest.raises(BudgetSpent):
                spend(16)
        assert (emails(), showing()) == ([NEARLY, SPENT], [SPENT])
        set_cap(2)
        assert showing() == []
        spend(80)
        clock.shift(timedelta(days=1))
        assert showing() == []
        spend(190)
        assert emails() == [NEARLY, SPENT, NEARLY, NEARLY]


def test_a_spent_cap_asks_no_model_and_guided_mode_takes_over(connect, model, emails):
    set_cap(1)
    frames = connect().say("what is on")
    assert (frames.one("error")["code"], frames.one("tool_result")["ok"]) == ("budget", True)
    assert "allowance" not in frames.one("error")["message"]
    assert (model.requests, emails(), Trace.objects.get().outcome) == ([], [SPENT], "failed")


def test_a_model_that_fails_again_and_again_is_reported_once(connect, model, emails):
    chat = connect()

    def turn(*replies):
        model.script(*replies)
        chat.say("Hi")
        return len(emails()), showing()

    assert turn(fail(503), say("A retry mended it.")) == (0, [])
    assert turn(fail(401)) == turn(fail(401)) == (1, [FAILING])
    assert turn(say("Back.")) == (1, [])
    assert turn(fail(401)) == (1, [FAILING])
    Alert.objects.update(emailed=timezone.now() - timedelta(days=2))
    assert turn(fail(401)) == (1, [FAILING])
    turn(say("Back."))
    assert turn(fail(401)) == (2, [FAILING])


def test_a_fallback_does_not_hide_a_failing_model(connect, model, emails, monkeypatch):
    monkeypatch.setenv("AGENT_FALLBACK_MODEL", "spare")
    model.script(fail(401), say("Hello"))
    assert connect().say("Hi").text == "Hello"
    assert emails() == [FAILING]


def test_a_model_that_is_set_up_wrongly_is_reported(connect, model, emails, monkeypatch):
    monkeypatch.setenv("AGENT_API", "smoke")
    connect().say("Hi")
    assert emails() == [FAILING]


def test_an_email_that_could_not_be_sent_goes_later(emails, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(mail, "send_mail", lambda *_: 1 / 0)
        alerts.model_failed("model_key", "The key is refused.")
    alerts.tidy(), alerts.tidy()
    assert emails() == [FAILING]
