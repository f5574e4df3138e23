from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from chat.mcp.approval_requests import MOST_WAITING
from chat.models import Approval, Conversation


def later(**time):
    return time_machine.travel(timezone.now() + timedelta(**time))


def test_a_call_waits_for_its_user_and_the_assistant_learns_the_result(assistant, browser, theatre):
    asked = assistant.call("bookings_create", show=1, seats=2)
    assert (asked["status"], asked["preview"]["total"]) == ("waiting", "60.00")
    assert assistant.status(asked)["status"] == "waiting" and not theatre.bookings

    browser.answer(asked["url"])
    outcome = assistant.status(asked)
    assert (outcome["status"], outcome["result"]["total"]) == ("done", "60.00")
    assert list(theatre.keys) == [str(Approval.objects.get().pk)]


def test_the_assistant_can_wait_for_the_answer(assistant, browser):
    asked = assistant.call("donations_create", amount=5)
    assert assistant.status(asked, wait=1)["status"] == "waiting"
    with ThreadPoolExecutor() as pool:
        waited = pool.submit(assistant.status, asked, wait=25)
        browser.answer(asked["url"], "decline")
        assert waited.result(timeout=15)["status"] == "declined"


@pytest.mark.postgres
def test_the_same_call_many_times_at_once_makes_one_approval(assistant):
    def ask(n):
        arguments = {"show": 1, "seats": 2} if n % 2 else {"seats": "2", "show": 1}
        return assistant.call("bookings_create", **arguments)["url"]

    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(ask, range(6)))) == 1
    assert Approval.objects.count() == Conversation.objects.count() == 1


@pytest.mark.parametrize(("verdict", "status"), [("approve", "done"), ("decline", "declined")])
def test_a_repeat_after_the_answer_only_tells_it(assistant, browser, theatre, verdict, status):
    browser.answer(assistant.call("donations_create", amount=5)["url"], verdict)
    for _ in range(2):
        again = assistant.call("donations_create", amount=5)
        assert (again["status"], again["repeated"]) == (status, True) and "url" not in again
    assert Approval.objects.count() == 1 and len(theatre.donations) == (status == "done")


@pytest.mark.parametrize("why", ["asked for", "another write", "time"])
def test_the_same_thing_can_be_wanted_twice(assistant, browser, theatre, why):
    first = assistant.call("donations_create", amount=5)
    browser.answer(first["url"])
    if why == "asked for":
        second = assistant.call("approval_repeat", approval=first["approval"])
        assert assistant.call("approval_repeat", approval=first["approval"]) == second
    else:
        if why == "another write":
            assistant.call("wishes_create", show=1)
        with later(minutes=16 if why == "time" else 0):
            second = assistant.call("donations_create", amount=5)
    assert second["url"] != first["url"] and len(theatre.donations) == 1
    browser.answer(second["url"])
    assert len(theatre.donations) == 2


def test_a_waiting_call_keeps_its_link_through_other_writes_and_its_expiry(assistant):
    asked = assistant.call("donations_create", amount=5)
    assistant.call("wishes_create", show=1)
    with later(minutes=16):
        assert assistant.status(asked)["status"] == "expired"
        assert assistant.call("donations_create", amount=5)["url"] == asked["url"]
        assert assistant.status(asked)["status"] == "waiting"
    assert Approval.objects.filter(state="waiting").count() == 1
    with later(days=91):
        assert assistant.call("donations_create", amount=5)["url"] != asked["url"]


def test_a_card_replaced_while_it_is_being_read_approves_nothing(assistant, browser, theatre):
    url = assistant.call("bookings_create", show=1)["url"]
    seen = browser.form(url)
    theatre.shows[1]["price"] = "99.00"
    assert assistant.call("bookings_create", show=1)["url"] == url
    page = browser.answer(url, form=seen).text
    assert "have changed" in page and "99.00" in page and not theatre.bookings


def test_a_failed_preview_is_feedback_and_no_approval(assistant):
    assert "Only 8 seats" in assistant.refusal("bookings_create", show=1, seats=9)
    assert not Conversation.objects.exists()


def test_a_call_that_failed_says_why_and_can_be_asked_again(assistant, browser, theatre):
    asked = assistant.call("bookings_create", show=1)
    Approval.objects.update(arguments={"show": 1, "seats": 9})
    browser.answer(asked["url"])
    outcome = assistant.status(asked)
    assert outcome["status"] == "failed" and "Only 8 seats" in str(outcome["result"])
    again = assistant.call("bookings_create", show=1)
    assert (again["status"], again["last_attempt"]) == ("waiting", outcome["result"])


def test_waiting_approvals_are_capped(assistant):
    for amount in range(MOST_WAITING):
        assistant.call("donations_create", amount=amount)
    assert "waiting already" in assistant.refusal("donations_create", amount=99)
    assert assistant.call("donations_create", amount=0)["status"] == "waiting"


def test_nobody_learns_of_or_shares_anothers_approval(assistant, assistant_of, person):
    asked, other = assistant.call("donations_create", amount=5), assistant_of(person("bob"))
    for tool in ("approval_status", "approval_repeat"):
        for name in (asked["approval"], "nonsense"):
            assert "no such approval" in other.refusal(tool, approval=name)
    assert other.call("donations_create", amount=5)["url"] != asked["url"]


def test_after_a_crash_only_a_call_with_a_key_is_sent_again(assistant, theatre):
    booking = assistant.call("bookings_create", show=1)
    donation = assistant.call("donations_create", amount=5)
    Approval.objects.update(state="running")
    assert assistant.status(booking)["status"] == "done" and len(theatre.bookings) == 1
    assert assistant.status(donation)["status"] == "unknown" and not theatre.donations
    assert assistant.call("donations_create", amount=5)["status"] == "unknown"
