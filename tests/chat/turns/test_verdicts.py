import uuid
from datetime import timedelta

import pytest
from django.utils import timezone

from chat.models import Approval, Conversation
from tests.scripted_model import call, say, together


@pytest.fixture
def ann(person):
    return person()


def test_nothing_is_written_before_approval_and_twice_writes_once(connect, ann, model, theatre):
    model.script(call("bookings_create", show=1, seats=2), say("Booked."))
    chat = connect(ann)
    approval = chat.say("Two for show 1").one("approval")
    assert "60.00" in approval["html"]
    assert "Book and pay" in approval["html"]
    assert theatre.bookings == []

    chat.send("approve", id=approval["id"])
    chat.send("approve", id=approval["id"])
    assert chat.until().text == "Booked."
    assert chat.until().types == ["error", "done"]
    assert list(theatre.keys) == [approval["id"]]
    assert model.requests[1].result["total"] == "60.00"


@pytest.mark.postgres
def test_two_tabs_approving_at_once_make_one_write(connect, ann, theatre):
    first = connect(ann)
    approval = first.call("donations_create", amount=5).one("approval")
    tabs = [first, *(connect(ann, conversation=first.id) for _ in range(3))]
    for tab in tabs:
        tab.send("approve", id=approval["id"])
    assert sum("tool_call" in tab.until().types for tab in tabs) == 1
    assert theatre.donations == [{"amount": 5}]


def test_nobody_else_can_approve(connect, ann, person, theatre):
    approval = connect(ann).call("donations_create", amount=5).one("approval")
    for other in (connect(person("bob")), connect()):
        assert other.approve(approval).types == ["error", "done"]
    assert theatre.donations == []


def test_a_moved_price_gives_a_new_card(connect, ann, model, theatre):
    model.script(call("bookings_create", show=1), say("Booked."))
    chat = connect(ann)
    old = chat.say("Book show 1").one("approval")
    theatre.shows[1]["price"] = "35.00"
    frames = chat.approve(old)
    assert frames.one("settled")["state"] == "stale"
    assert "35.00" in frames.one("approval")["html"]
    assert theatre.bookings == []
    assert chat.approve(frames.one("approval")).text == "Booked."
    assert [booking["total"] for booking in theatre.bookings] == ["35.00"]


def test_an_expired_approval_does_nothing_and_asks_again(connect, ann, theatre):
    chat = connect(ann)
    old = chat.call("donations_create", amount=5).one("approval")
    Approval.objects.update(expires=timezone.now())
    assert chat.approve(old).one("approval")["id"] != old["id"]
    assert theatre.donations == []


def test_several_calls_get_a_card_each_and_the_model_waits_for_all(connect, ann, model, theatre):
    calls = together(call("donations_create", amount=1), call("donations_create", amount=2))
    model.script(calls, say("One of two."))
    chat = connect(ann)
    one, two = chat.say("Give twice").all("approval")
    assert chat.ask("reject", id=one["id"]).types == ["settled", "done"]
    assert chat.approve(two).text == "One of two."
    assert theatre.donations == [{"amount": 2}]
    assert "declined" in model.requests[1].results[0]


def test_a_new_message_withdraws_what_was_waiting(connect, ann, model, theatre):
    model.script(call("donations_create", amount=1), say("Press the button to approve."))
    chat = connect(ann)
    approval = chat.say("Give").one("approval")
    assert chat.say("Yes, I approve").one("settled")["state"] == "withdrawn"
    assert chat.approve(approval).types == ["error", "done"]
    assert theatre.donations == []


def test_an_approval_outlives_a_button_press_and_a_reconnect(connect, ann, model, theatre):
    model.script(call("bookings_create", show=1), say("Booked."))
    first = connect(ann)
    asked = first.say("Book show 1").one("approval")
    first.call("shows_list")
    first.close()
    chat = connect(ann, conversation=first.id)
    assert chat.receive()["id"] == asked["id"]
    assert chat.approve(asked).text == "Booked."
    assert len(theatre.bookings) == 1


def test_a_failed_preview_is_feedback_and_not_a_card(connect, ann, model):
    model.script(call("bookings_create", show=1, seats=9), say("Too many."))
    chat = connect(ann)
    assert "approval" not in chat.say("Nine seats for show 1").types
    assert "Only 8 seats" in model.requests[1].result
    by_button = chat.call("bookings_create", show=1, seats=9)
    assert by_button.types == ["tool_result", "done"]
    assert "Seats: Only 8 seats are left." in by_button[0]["html"]


def test_with_no_preview_the_card_shows_every_argument_as_text(connect):
    note = "<img src=x>" + "a" * 2000 + "END"
    html = connect().call("donations_create", amount=5, note=note).one("approval")["html"]
    assert "&lt;img src=x&gt;" + "a" * 2000 + "END" in html


def test_change_withdraws_the_call_and_opens_its_form(connect, ann):
    chat = connect(ann)
    approval = chat.call("bookings_create", show=1, seats=3).one("approval")
    frames = chat.ask("edit", id=approval["id"])
    assert frames.one("settled")["state"] == "withdrawn"
    assert 'name="seats" value="3"' in frames.one("form")["html"]


def crash_while_sending():
    Approval.objects.update(state="running")
    ends = timezone.now() + timedelta(seconds=0.2)
    Conversation.objects.update(lease=uuid.uuid4(), lease_ends=ends)


@pytest.mark.parametrize("had_arrived", [False, True])
def test_after_a_crash_an_idempotent_call_is_sent_again(connect, ann, theatre, had_arrived):
    chat = connect(ann)
    approval = chat.call("bookings_create", show=1).one("approval")
    if had_arrived:
        chat.approve(approval)
    crash_while_sending()
    assert connect(ann, conversation=chat.id).until("settled")[-1]["state"] == "done"
    assert len(theatre.bookings) == 1


def test_after_a_crash_any_other_call_has_an_unknown_outcome(connect, ann, theatre):
    chat = connect(ann)
    chat.call("donations_create", amount=5)
    crash_while_sending()
    assert "unknown" in connect(ann, conversation=chat.id).until("notice")[-1]["message"]
    assert theatre.donations == []


def test_a_cancel_during_an_approved_write_starts_no_call_behind_it(connect, ann, model, theatre):
    theatre.write_seconds = 0.5
    model.script(together(call("bookings_create", show=1), call("wishes_create", show=1)))
    chat = connect(ann)
    chat.send("approve", id=chat.say("Book show 1, and wish for it").one("approval")["id"])
    assert theatre.write_started.wait(10)
    frames = chat.ask("cancel")
    assert [frame["tool"] for frame in frames.all("tool_result")] == ["bookings_create"]
    assert frames.one("notice")["code"] == "stopped"
    assert len(model.requests) == 1


def test_one_verdict_settles_just_the_approvals_that_it_names(connect, ann, model, theatre):
    model.script(together(*(call("donations_create", amount=n) for n in (1, 2, 3))), say("Thanks."))
    chat = connect(ann)
    one, two, three = chat.say("Give thrice").all("approval")
    assert len({each["turn"] for each in (one, two, three)}) == 1
    chat.ask("approve", id=one["id"], also=[three["id"], one["id"]])
    assert (theatre.donations, len(model.requests)) == ([{"amount": 1}, {"amount": 3}], 1)
    assert chat.ask("reject", id=one["id"], also=[two["id"]]).text == "Thanks."
    assert len(theatre.donations) == 2


def test_each_of_several_approved_at_once_is_held_to_its_own_preview(connect, ann, model, theatre):
    model.script(together(call("bookings_create", show=1), call("bookings_create", show=2)))
    chat = connect(ann)
    one, two = chat.say("Book show 1 and show 2").all("approval")
    theatre.shows[1]["price"] = "35.00"
    frames = chat.ask("approve", id=one["id"], also=[two["id"]])
    assert [each["state"] for each in frames.all("settled")] == ["stale", "done"]
    assert "35.00" in frames.one("approval")["html"]
    assert [booking["show"] for booking in theatre.bookings] == [2]


def test_a_verdict_that_names_anothers_approval_does_nothing_at_all(connect, ann, person, theatre):
    theirs = connect(person("bob")).call("donations_create", amount=9).one("approval")
    chat = connect(ann)
    own = chat.call("donations_create", amount=5).one("approval")
    assert chat.ask("approve", id=own["id"], also=[theirs["id"]]).types == ["error", "done"]
    assert theatre.donations == []
