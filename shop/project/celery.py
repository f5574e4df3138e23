"""Celery, for a shop with Redis. Beat says when to sweep, and a worker sweeps.

A message carries no work, which is all in the database. So one that is lost or repeated does no
harm, and Redis need keep nothing over a restart.
"""

import os
import ssl
from typing import Any

from celery import Celery, signals
from django.conf import settings
from django.utils.module_loading import import_string

from shop.project import own_settings

own_settings.choose()
os.environ.setdefault("CELERY_SKIP_CHECKS", "true")

SWEEP_SECONDS = 2

app = Celery("shop")
app.conf.update(
    broker_url=settings.REDIS_URL,
    broker_use_ssl=settings.REDIS_URL.startswith("rediss") and {"ssl_cert_reqs": ssl.CERT_REQUIRED},
    broker_transport_options={"global_keyprefix": "shop:", "socket_connect_timeout": 5},
    broker_connection_max_retries=None,
    task_ignore_result=True,
    # The work waits on mail servers and gateways, and threads share one database pool.
    worker_pool="threads",
    worker_concurrency=4,
    worker_enable_remote_control=False,
    worker_cancel_long_running_tasks_on_connection_loss=True,
    beat_scheduler="celery.beat:Scheduler",
    beat_schedule={
        "sweep": {"task": "shop.sweep", "schedule": SWEEP_SECONDS, "options": {"expires": 60}}
    },
)


@app.task(name="shop.sweep")
def sweep() -> None:
    # This module loads before Django's models can.
    import_string("shop.operations.sweeper.sweep")()


@signals.setup_logging.connect
def keep_djangos_logging(**_: Any) -> None:
    """With a receiver here, Celery leaves the loggers as they are."""
