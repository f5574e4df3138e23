"""Running the shop's jobs: in threads of the server, or when Celery's beat says so."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.cache import cache
from django.core.management import call_command
from django.db import Error, close_old_connections, connection

from chat.conversations import purge_expired
from shop.assistants import connections
from shop.carts.services import forget_old_guests
from shop.core.admin_forms import uploads
from shop.core.idempotency import forget_old_keys
from shop.discovery import demand, purchases
from shop.jobs import services as jobs
from shop.orders import daily_totals, holds, unconfirmed
from shop.refunds import evidence
from shop.reminders import services as reminders
from shop.sales import stock_alerts
from shop.sales.search import vectors
from shop.webhooks import services as webhooks

logger = logging.getLogger(__name__)

#: More than one, so that mail still goes while a gateway hangs.
THREADS = 4
PAUSE_SECONDS = 0.5
TIDY_SECONDS = 3600
TALLY_SECONDS = 5


def sweep() -> None:
    """Run all that is due, and once an hour tidy up."""
    while jobs.sweep():
        pass
    _tally()
    _tidy_hourly()


def stand_in() -> None:
    """Do what Celery has left undone, because it or Redis is down."""
    if done := jobs.sweep(late_by=settings.SHOP_CELERY_GRACE):
        logger.warning("The server ran %s late jobs. Are `worker` and `beat` running?", done)
        _tally()
        _tidy_hourly()


def tidy() -> None:
    forget_old_keys()
    uploads.forget_old()
    jobs.forget_given_up()
    forget_old_guests()
    purge_expired()
    holds.forget_settled()
    unconfirmed.deliver_soon()
    evidence.forget_old()
    daily_totals.keep()
    vectors.make_soon()  # for a model that was missing, or has been changed
    demand.forget_old()
    stock_alerts.forget_old()
    reminders.forget_old()
    connections.forget_old()
    webhooks.forget_old()
    call_command("clearsessions")


def _tally() -> None:
    """One thread at a time, and with a rest between, however long it takes."""
    if cache.add("tallied", True, jobs.LEASE.total_seconds()):
        purchases.catch_up()
        cache.touch("tallied", TALLY_SECONDS)


def _tidy_hourly() -> None:
    if cache.add("tidied", True, TIDY_SECONDS):
        tidy()


@contextmanager
def running() -> Iterator[None]:
    """Sweep in threads of this process, or only stand in where Celery should."""
    work = stand_in if settings.REDIS_URL and not settings.SHOP_DEMO else sweep
    stop, pausing = threading.Event(), threading.Lock()

    def run() -> None:
        while True:
            # Idle threads queue here, so that together they look once in each pause.
            with pausing:
                if stop.wait(PAUSE_SECONDS):
                    break
            try:
                work()
            except Error as error:
                logger.error("The sweep cannot use the database, and will go on: %s", error)
            except Exception:
                logger.exception("The sweep failed, and will go on")
            close_old_connections()
        connection.close()

    threads = [threading.Thread(target=run, name="sweeper", daemon=True) for _ in range(THREADS)]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join(timeout=2)
