import sqlite3
import threading
from contextlib import closing

import pytest
from django.db import connection

from chat import news, photos
from chat.core import uploads
from chat.models import Conversation

OUTSIDE_A_TURN = {
    "news": lambda conversation: news.tell(conversation.pk, "paid", "It is paid."),
    "photo": lambda conversation: photos.keep(conversation, b"photo"),
    "file": lambda conversation: uploads.keep(conversation, "a.txt", "text/plain", b"words"),
}


@pytest.mark.parametrize("write", OUTSIDE_A_TURN.values(), ids=OUTSIDE_A_TURN)
def test_a_sites_own_thread_waits_for_a_turn_that_is_writing_under_sqlites_default(
    write, transactional_db, settings, monkeypatch
):
    settings.CLERK = {"CLEAN_PHOTO": "tests.chat.test_photos.clean"}
    conversation = Conversation.objects.create()
    monkeypatch.setattr(connection, "transaction_mode", None)
    with closing(
        sqlite3.connect(connection.settings_dict["NAME"], check_same_thread=False)
    ) as turn:
        turn.execute("UPDATE chat_conversation SET seen = 1")
        ending = threading.Timer(0.2, turn.commit)
        ending.start()
        try:
            assert write(conversation)
        finally:
            ending.join()
