import uuid

from chat.models import Rating
from tests.scripted_model import call, fail, say


def offers(frames):
    return [frame for frame in frames if frame.get("code") == "staff"]


def test_a_thumb_is_kept_for_its_turn_and_can_be_changed_or_taken_back(connect, model):
    model.script(say("One."), say("Two."))
    chat = connect()
    turn = chat.say("First").one("reply")["turn"]
    chat.say("Second")
    for helpful in (True, False):
        assert chat.ask("rate", turn=turn, helpful=helpful).one("rated")["helpful"] is helpful
        assert list(Rating.objects.values_list("turn", "helpful")) == [(uuid.UUID(turn), helpful)]
    chat.ask("rate", turn=turn, helpful=None)
    assert not Rating.objects.exists()


def test_nobody_can_rate_a_turn_of_another_conversation(connect):
    turn = connect().say("hamlet").one("said")["turn"]
    assert connect().ask("rate", turn=turn, helpful=False).one("error")["code"] == "not_found"
    assert not Rating.objects.exists()


def test_the_second_failure_in_a_row_offers_staff_once(connect):
    chat = connect()
    ids = [404, 1, 404, 404, 404]
    assert [len(offers(chat.call("shows_retrieve", id=pk))) for pk in ids] == [0, 0, 0, 1, 0]


def test_a_model_that_fails_and_a_thumb_down_both_count(connect, model):
    model.script(fail(400), say("Nonsense."))
    chat = connect()
    assert not offers(chat.say("hamlet"))
    frames = chat.say("hamlet")
    assert not offers(frames)
    assert offers(chat.ask("rate", turn=frames.one("reply")["turn"], helpful=False))


def test_a_refused_call_that_the_model_puts_right_is_no_failure(connect, model):
    model.script(*[call("shows_retrieve", id=404), call("shows_list"), say("Here.")] * 2)
    chat = connect()
    assert not offers(chat.say("One") + chat.say("Two"))


def test_staff_are_not_offered_staff(connect, person, model):
    model.always = fail(400)
    chat = connect(person(is_staff=True), staff=1)
    assert not offers(chat.say("One") + chat.say("Two"))
