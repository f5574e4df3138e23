import pytest
from websockets.exceptions import ConnectionClosed

from chat.models import Conversation, Entry, Memory
from chat.websocket import housekeeping
from tests.scripted_model import hang, say


def titles(chat, **fields):
    page = chat.ask("list", **fields).one("conversations")
    return [each["title"] for each in page["results"]], page["more"]


def test_the_list_has_a_persons_own_conversations_of_this_kind_latest_first(
    connect, person, monkeypatch
):
    monkeypatch.setattr(housekeeping, "PAGE", 2)
    ann = person(is_staff=True)
    for words in ("one", "two", "three"):
        connect(ann).say(words)
    connect(ann, staff=1).say("for staff")
    connect(person("bob")).say("bob's")
    connect().say("a guest's")
    chat = connect(ann)
    assert titles(chat) == (["three", "two"], True)
    assert titles(chat, offset=2) == (["one"], False)
    assert titles(connect(ann, staff=1)) == (["for staff"], False)
    assert titles(connect()) == ([], False)


def test_deleting_leaves_nothing_and_closes_the_conversations_sockets(connect, person):
    ann = person()
    chat = connect(ann)
    chat.say("hamlet")
    assert connect(person("bob")).ask("delete", id=chat.id).one("error")["code"] == "not_found"
    assert chat.ask("delete", id=chat.id).types == ["deleted", "done"]
    assert chat.receive()["code"] == "gone"
    with pytest.raises(ConnectionClosed, match="4404"):
        chat.receive()
    assert not (
        Conversation.objects.filter(user=ann) or Entry.objects.all() or Memory.objects.all()
    )


def test_a_conversation_is_not_deleted_under_a_running_turn(connect, person, model):
    model.script(hang(say("Let me see")))
    ann = person()
    busy = connect(ann)
    busy.send("message", text="Think")
    busy.until("text")
    assert connect(ann).ask("delete", id=busy.id).one("error")["code"] == "busy"
