from uuid import uuid4

from chat import conversations
from chat.core import outcomes
from chat.core.outcomes import Tally
from chat.models import Conversation, OpenQuestion, Outcome
from tests.chat.test_handoff import hand_off


def tally():
    return outcomes.tally(Outcome.objects.exclude(started=None))


def gaps():
    found = outcomes.gaps(OpenQuestion.objects.all(), 10)
    return [(gap.question, gap.asked, gap.thumbs_down) for gap in found]


def test_solved_means_answered_with_no_staff_and_no_thumb_down(connect, person, model):
    model.script("At eight.", "No idea. ∅", "At nine.", "At ten.")
    ann = person()
    solved, stuck, disliked, handed, _silent = (connect(ann) for _each in range(5))
    solved.ask("rate", turn=solved.say("When?").one("reply")["turn"], helpful=True)
    stuck.say("Is there parking?")
    disliked.ask("rate", turn=disliked.say("When, again?").one("reply")["turn"], helpful=False)
    handed.say("When?")
    hand_off(handed)
    expected = Tally(conversations=4, solved=1, handed_over=1, thumbs_up=1, thumbs_down=1)
    assert tally() == expected
    assert gaps() == [("When, again?", 1, 1), ("Is there parking?", 1, 0)]

    ann.conversations.all().delete()
    assert (tally(), gaps()) == (expected, [])


def test_the_models_mark_for_no_answer_is_counted_and_never_shown(connect, person, model):
    model.script("I do not know.∅", "∅")
    ann = person()
    first, second = connect(ann).say("Is there parking"), connect(ann).say("Is there parking?")
    assert "∅" not in f"{first}{second}"
    assert second.one("notice")["code"] == "unanswered"
    assert gaps() == [("Is there parking", 2, 0)]


def test_guided_modes_unanswered_is_an_open_question(connect, person):
    conversation, turn = Conversation.objects.get(pk=connect(person()).id), str(uuid4())
    conversations.record(conversation, {"type": "said", "text": "Gift\nwrap?", "turn": turn})
    conversations.record(conversation, {"type": "notice", "code": "unanswered", "turn": turn})
    assert (tally(), gaps()) == (Tally(1, 0, 0, 0, 0), [("Gift wrap?", 1, 0)])


def test_an_empty_look_up_is_an_open_question_unless_its_turn_then_answers(connect, person):
    conversation, turn = Conversation.objects.get(pk=connect(person()).id), {"turn": str(uuid4())}
    conversations.record(conversation, {"type": "said", "text": "Parking?", **turn})
    conversations.record(conversation, {"type": "tool_result", "code": "nothing_found", **turn})
    assert gaps() == [("Parking?", 1, 0)]
    conversations.record(conversation, {"type": "reply", "text": "Behind the hall.", **turn})
    assert (tally().solved, gaps()) == (1, [])


def test_a_thumb_that_is_taken_back_leaves_nothing(connect, person, model):
    model.script("At eight.")
    chat = connect(person())
    turn = chat.say("When?").one("reply")["turn"]
    for helpful in (False, None):
        chat.ask("rate", turn=turn, helpful=helpful)
    assert (tally(), gaps()) == (Tally(1, 1, 0, 0, 0), [])
