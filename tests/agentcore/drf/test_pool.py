import asyncio
import threading
import time

from django.contrib.auth.models import Group
from django.db import connection, connections, transaction

from agentcore.drf import Pool


async def test_jobs_that_read_and_then_write_queue_under_sqlites_default(
    transactional_db, monkeypatch
):
    monkeypatch.delitem(connections.settings["default"]["OPTIONS"], "transaction_mode")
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
