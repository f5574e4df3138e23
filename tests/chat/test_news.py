import uuid

import pytest

from chat import news
from chat.models import Conversation
from tests.scripted_model import call, say


@pytest.mark.postgres
def test_news_reaches_an_open_chat_and_a_later_one_and_is_told_once(connect, person):
    ann = person()
    chat = connect(ann)
    chat.call("shows_list")
    assert [news.tell(chat.id, "paid-1", "It is paid.") for _ in range(2)] == [True, False]
    assert chat.until("notice")[-1]["message"] == "It is paid."
    other = connect(ann)
    assert other.ready["others_unread"] == 1
    assert [each["unread"] for each in other.ask("list").one("conversations")["results"]] == [True]
    transcript = connect(ann, conversation=chat.id).ready["transcript"]
    assert [frame["news"] for frame in transcript if "news" in frame] == ["paid-1"]


def test_news_for_a_conversation_that_has_gone_is_dropped(db):
    assert not news.tell(uuid.uuid4(), "paid-1", "It is paid.")


def test_the_model_hears_of_news_unless_that_would_end_its_turn(connect, person, model, theatre):
    model.script(say("Hello."), call("donations_create", amount=1), say("Given."))
    chat = connect(person())
    chat.say("Hello")
    news.tell(chat.id, "first", "The first is paid.")
    approval = chat.say("Give").one("approval")
    news.tell(chat.id, "second", "The second is paid.")
    assert chat.approve(approval).text == "Given."
    assert "The first is paid." in str(model.requests[-1].messages)
    assert Conversation.objects.get().is_unread
