"""Work that must happen later, or outside a transaction: emails, gateway calls, expiries.

A job is a row that names a module-level function, its `task`, and has JSON arguments for it. It is
stored with its cause and deleted once the function returns, so after a crash it runs again: every
job must be safe to run twice.
"""

import logging
import threading
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from shop.jobs.models import Job

logger = logging.getLogger(__name__)

#: How long a job may run before it is taken for dead. Longer than any gateway or mail time-out.
LEASE = timedelta(minutes=2)
FIRST_RETRY = timedelta(seconds=15)
SLOWEST_RETRY = timedelta(hours=1)

# A caller who waits holds a thread and a database connection. A gateway that hangs must not get all
# of them, or it would stop the rest of the shop.
_waiting_callers = threading.BoundedSemaphore(8)
QUEUE_SECONDS = 1

#: A job's function. One that has more to do returns the time at which to run it again.
Task = Callable[..., datetime | None]
#: How long a job that was given up waits for staff. It can hold a person's address.
GIVEN_UP_KEPT = timedelta(days=30)


class GiveUp(Exception):
    """Raised by a job that would fail the same way again. Staff see its message, and can retry."""


def schedule(task: Task, *arguments: object, at: datetime | None = None) -> Job:
    """Have the sweep run `task`, as soon as it can or from `at` on."""
    return Job.objects.create(task=_path(task), arguments=arguments, due=at or timezone.now())


def schedule_each(task: Task, calls: Iterable[Sequence[object]]) -> None:
    """`schedule`, for the arguments of many calls."""
    now = timezone.now()
    Job.objects.bulk_create(Job(task=_path(task), arguments=each, due=now) for each in calls)


def is_scheduled(task: Task) -> bool:
    return Job.objects.filter(task=_path(task)).exists()


@transaction.atomic(savepoint=False)
def reschedule(task: Task, *, at: datetime) -> None:
    """Have `task` run from `at` on, instead of whenever it was to."""
    job = schedule(task, at=at)
    # Waiting for a row that another transaction is replacing could deadlock.
    earlier = Job.objects.select_for_update(skip_locked=True).filter(task=job.task, pk__lt=job.pk)
    Job.objects.filter(pk__in=list(earlier.values_list("pk", flat=True))).delete()


def run_on_commit(task: Task, *arguments: object) -> None:
    """Run `task` as soon as the transaction commits, for a caller who waits for the outcome.

    The sweep takes over if that run fails, or never happens.
    """
    job = schedule(task, *arguments, at=timezone.now() + FIRST_RETRY)
    transaction.on_commit(lambda: _run_for_caller(job), robust=True)


def sweep(limit: int = 100, *, late_by: timedelta = timedelta()) -> int:
    """Run what is due, and count it. Any number of sweeps may run at once."""
    batch = Job.objects.filter(due__lte=timezone.now() - late_by).order_by("due", "pk")[:limit]
    return sum(_run(job) for job in list(batch))


def failing() -> QuerySet[Job]:
    """Those whose last try failed, given up or not."""
    return Job.objects.filter(attempts__gt=0)


def retry(job: Job) -> None:
    """Make a failed job due now. One that is running has a lease, and is left to finish."""
    now = timezone.now()
    idle = Q(due=None) | Q(due__gt=now + LEASE)
    Job.objects.filter(idle, pk=job.pk).update(due=now, given_up=None)


def forget_given_up() -> None:
    Job.objects.filter(due=None, given_up__lt=timezone.now() - GIVEN_UP_KEPT).delete()


def _path(task: Task) -> str:
    return f"{task.__module__}.{task.__qualname__}"


def _run_for_caller(job: Job) -> None:
    if _waiting_callers.acquire(timeout=QUEUE_SECONDS):
        try:
            _run(job)
        finally:
            _waiting_callers.release()
    else:
        Job.objects.filter(pk=job.pk, due=job.due).update(due=timezone.now())


def _run(job: Job) -> bool:
    row = Job.objects.filter(pk=job.pk)
    if not row.filter(due=job.due).update(due=timezone.now() + LEASE):
        return False
    try:
        again = import_string(job.task)(*job.arguments)
    except GiveUp as reason:
        logger.warning("%s was given up, and waits under Failing work in the admin", job.task)
        row.update(
            due=None, given_up=timezone.now(), attempts=job.attempts + 1, last_error=str(reason)
        )
    except Exception as error:
        logger.exception("%s failed, and will be tried again", job.task)
        wait = min(FIRST_RETRY * 2 ** min(job.attempts, 10), SLOWEST_RETRY)
        row.update(due=timezone.now() + wait, attempts=job.attempts + 1, last_error=repr(error))
    else:
        if again:
            row.update(due=again, attempts=0, last_error="")
        else:
            row.delete()
    return True
