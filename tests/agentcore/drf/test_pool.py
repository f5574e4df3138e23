import asyncio
import threading
import time

import pytest
from django.contrib.auth.models import Group
from django.db import connection, connections, transaction
from django.utils import timezone, translation

from agentcore.drf import Pool


async def test_jobs_that_read_and_then_write_queue_under_sqlites_default(
    transactional_db, monkeypatch
):
    monkeypatch.delitem(connections.settings["default"]["OPTIONS"], "transaction_mode", False)
    together = threading.Barrier(2)

    def add_one():
        together.wait()
        with transaction.atomic():
            count = Group.objects.count()
            time.sleep(0.05)
            Group.objects.create(name=f"group {count}")
        connection.close()
        return count

    pool = Pool(2)
    assert len(set(await asyncio.gather(pool.run(add_one), pool.run(add_one)))) == 2


async def test_a_job_has_the_language_and_time_zone_of_whoever_gave_it():
    def own():
        return translation.get_language(), timezone.get_current_timezone_name()

    pool, usual = Pool(1), own()
    with translation.override("es"), timezone.override("Asia/Tokyo"):
        assert await pool.run(own) == ("es", "Asia/Tokyo")
    assert await pool.run(own) == usual


async def test_a_job_that_is_cancelled_while_it_waits_never_runs():
    pool, busy, done = Pool(1), threading.Event(), []
    first = asyncio.create_task(pool.run(busy.wait, 5))
    second = asyncio.create_task(pool.run(done.append, "cancelled"))
    await asyncio.sleep(0)
    second.cancel()
    await asyncio.wait([second])
    busy.set()
    await asyncio.gather(first, pool.run(done.append, "next"))
    assert done == ["next"]


async def test_no_more_jobs_run_at_once_than_there_are_threads_and_all_are_answered():
    pool, three = Pool(3), threading.Barrier(3, timeout=5)

    def job(number):
        three.wait()
        return number, threading.get_ident()

    answers = await asyncio.gather(*(pool.run(job, number) for number in range(30)))
    assert [number for number, _ in answers] == list(range(30))
    assert len({thread for _, thread in answers}) == 3


@pytest.mark.parametrize(("raised", "seen"), [(KeyError, KeyError), (StopIteration, RuntimeError)])
async def test_a_job_s_error_reaches_its_caller_and_frees_the_thread(raised, seen):
    def fail():
        raise raised

    pool = Pool(1)
    with pytest.raises(seen):
        await asyncio.wait_for(pool.run(fail), 5)
    assert await pool.run(int, "7") == 7
