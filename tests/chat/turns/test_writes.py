import pytest
from django.db.backends.utils import CursorWrapper

from tests.scripted_model import call, say


@pytest.fixture
def transactions(monkeypatch):
    """The first statement of each transaction that writes, in any thread."""
    firsts, writing, execute = [], set(), CursorWrapper.execute

    def counting(cursor, sql, params=None):
        database = cursor.db
        if sql.startswith(("INSERT", "UPDATE", "DELETE")) and database not in writing:
            firsts.append(sql[:40])
            if database.in_atomic_block:
                writing.add(database)
                database.run_on_commit.append((set(), lambda: writing.discard(database), False))
        return execute(cursor, sql, params)

    monkeypatch.setattr(CursorWrapper, "execute", counting)
    return firsts


@pytest.mark.postgres
def test_a_turn_takes_the_write_lock_only_a_few_times(connect, person, model, limits, transactions):
    limits(LEASE_SECONDS=300)
    model.script(say("Hello."), call("shows_list"), say("Two shows."))
    chat, counts = connect(person()), []
    for turn in (lambda: chat.say("Hi"), lambda: chat.say("What?"), lambda: chat.call("echo_list")):
        transactions.clear()
        turn()
        counts.append(len(transactions))
    assert counts == [4, 6, 3]
