"""Writers to SQLite are served in the order of asking."""

import sqlite3
import threading
from contextlib import closing

import pytest
from django.db import IntegrityError, OperationalError, connection, transaction

from shop.core.models import IdempotencyKey
from shop.operations.backends.sqlite3 import base
from tests.operations.processes import eventually

pytestmark = pytest.mark.django_db(transaction=True)


def write(number):
    """Odd ones in a transaction, and even ones by themselves."""
    save = IdempotencyKey(digest=str(number)).save
    (transaction.atomic(save) if number % 2 else save)(force_insert=True)
    connection.close()


def test_the_writer_that_has_waited_longest_goes_next():
    writers = [threading.Thread(target=write, args=[number]) for number in range(12)]
    with transaction.atomic():
        for place, writer in enumerate(writers, 2):
            writer.start()
            eventually(lambda place=place: len(base._writers._line) == place)
    for writer in writers:
        writer.join()
    written = connection.cursor().execute("SELECT digest FROM core_idempotencykey ORDER BY rowid")
    assert [int(digest) for (digest,) in written.fetchall()] == list(range(12))


@pytest.mark.parametrize("number", [1, 2])
def test_a_write_that_fails_gives_up_its_turn(number):
    write(number)
    with pytest.raises(IntegrityError):
        write(number)
    (other := threading.Thread(target=write, args=[3])).start()
    other.join()
    assert IdempotencyKey.objects.count() == 2


@pytest.mark.parametrize("number", [1, 2])
def test_a_writer_waits_for_another_process_up_to_its_timeout(number, monkeypatch):
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as other:
        other.execute("BEGIN IMMEDIATE")
        with monkeypatch.context() as patch, pytest.raises(OperationalError, match="locked"):
            patch.setitem(connection.settings_dict["OPTIONS"], "timeout", 0.05)
            write(number)
        connection.close()
        (writer := threading.Thread(target=write, args=[number])).start()
        eventually(lambda: base._writers._line)
    writer.join()
    assert IdempotencyKey.objects.count() == 1


def test_a_write_leaves_readers_their_patience():
    IdempotencyKey.objects.create(digest="1")
    assert connection.cursor().execute("PRAGMA busy_timeout").fetchone() == (30_000,)
