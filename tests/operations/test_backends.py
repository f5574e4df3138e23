"""What the faults between processes are too coarse to show."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from shop.jobs import services as jobs
from shop.jobs.models import Job
from shop.operations.backends import cache as backend
from tests.operations.processes import eventually
from tests.operations.services import Redis

hanging, released = [], threading.Event()


def hang():
    hanging.append(threading.get_ident())
    released.wait(120)


def test_a_count_goes_on_in_the_process_while_redis_is_away_and_is_shared_again_after(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(backend, "REST_SECONDS", 0)
    with Redis(tmp_path) as redis:
        cache = backend.Cache(redis.url, {})
        assert (cache.add("tries", 1), cache.incr("tries")) == (True, 2)
        redis.kill()
        assert [cache.incr("tries") for _ in range(3)] == [1, 2, 3]
        redis.start()
        assert cache.incr("tries") == 1
        assert backend.RedisCache(redis.url, {}).get("tries") == 1


def test_the_pool_is_whole_again_at_the_first_request_after_a_restart(postgres, shopclerk):
    code = """
import sys, threading, time
from django.db import connection
full = threading.Barrier(20)
def use():
    connection.ensure_connection(); full.wait(); connection.close()
threads = [threading.Thread(target=use) for _ in range(20)]
[each.start() for each in threads]; [each.join() for each in threads]
from shop.core.database import _connect_apart
_connect_apart().execute('''SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
    WHERE datname = current_database() AND pid <> pg_backend_pid()''')
print(connection.cursor().execute("SELECT 'answered'").fetchone()[0])
"""
    assert "answered" in shopclerk.do("shell", "-c", code, DATABASE_URL=postgres.new_database("p"))


@pytest.mark.django_db(transaction=True)
def test_a_gateway_that_hangs_gets_only_some_of_the_callers_and_the_sweep_gets_the_rest():
    def buy():
        with transaction.atomic():
            jobs.run_on_commit(hang)
        connection.close()

    with ThreadPoolExecutor(10) as pool:
        callers = [pool.submit(buy) for _ in range(10)]
        try:
            eventually(lambda: len(hanging) == 8 and sum(each.done() for each in callers) == 2)
        finally:
            released.set()
    assert jobs.sweep() == 2
    assert not Job.objects.exists()
