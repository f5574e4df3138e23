"""An uploaded file's import, as a job: checked, previewed, confirmed, and written in slices.

All its state is in rows and in the storage, so any process can take the next step.
"""

import logging
import secrets
import time
from dataclasses import asdict
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import DataError, IntegrityError, transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from shop.core.errors import Invalid, ShopError
from shop.jobs import background
from shop.jobs import services as jobs
from shop.sales.importing import listings, staging, writing
from shop.sales.importing.categories import Categories
from shop.sales.importing.checking import Settings
from shop.sales.models import ImportBatch, ImportJob

logger = logging.getLogger(__name__)

Status = ImportJob.Status

MAX_UPLOAD = 200 * 2**20
#: How long one run of the job lasts, so that others get their turn.
SLICE_SECONDS = 1.0
#: A file that nobody confirms is deleted after this long.
KEPT = timedelta(days=1)
#: A check that has been silent for this long is taken for dead.
SILENCE = timedelta(minutes=1)
MAX_DEATHS = 3


def upload(file: UploadedFile, settings: Settings, by: Any) -> ImportJob:
    if (file.size or 0) > MAX_UPLOAD:
        message = _("The file is over %d MB. Split it, or use the import_products command.")
        raise Invalid("file_too_large", message % (MAX_UPLOAD // 2**20), field="file")
    stored = default_storage.save(f"imports/{secrets.token_hex(16)}.csv", file)
    with transaction.atomic():
        job = ImportJob.objects.create(
            name=file.name or "",
            stored=stored,
            by=by,
            language=translation.get_language() or "",
            choices=asdict(settings),
        )
        jobs.schedule(advance, job.pk, job.check_number)
        jobs.schedule(expire, job.pk, at=job.created + KEPT)
    return job


@transaction.atomic
def check_again(pk: int, settings: Settings) -> None:
    job = _waiting(pk, Status.FAULTY, Status.READY)
    job.choices, job.report = asdict(settings), {}
    _begin_check(job, Status.CHECKING)


@transaction.atomic
def confirm(pk: int, seen: int) -> None:
    """Start the import whose preview came from check number `seen`."""
    job = _waiting(pk, Status.READY)
    if job.check_number != seen:
        raise ShopError("import_moved", _("The preview has changed. Look it over again."))
    job.has_turn = True
    try:
        with transaction.atomic():
            _begin_check(job, Status.STARTING)
    except IntegrityError:
        message = _("Another import is running. Start this one when that has ended.")
        raise ShopError("import_running", message) from None


@transaction.atomic
def stop(pk: int) -> None:
    """What has been written stays."""
    job = _locked(pk)
    if job.is_running or job.is_waiting:
        _end(job, Status.STOPPED)


def advance(pk: int, check_number: int) -> datetime | None:
    """The job. It ends when a person is needed, and each new check has one of its own."""
    job = ImportJob.objects.filter(pk=pk, check_number=check_number).first()
    if not job or not job.is_running:
        return None
    with translation.override(job.language):
        if job.status == Status.WRITING:
            _write_slice(job)
            return timezone.now()
        return _mind_check(job)


@transaction.atomic
def expire(pk: int) -> datetime | None:
    job = _locked(pk)
    if job.is_waiting:
        with translation.override(job.language):
            _end(job, Status.STOPPED, _("It was not started within a day. Upload the file again."))
    return timezone.now() + KEPT if job.is_running else None


def tidy(pk: int) -> datetime | None:
    """Delete the file and the batches of an import that has ended."""
    job = ImportJob.objects.get(pk=pk)
    if job.stored:
        default_storage.delete(job.stored)
        ImportJob.objects.filter(pk=pk).update(stored="")
    some = list(job.batches.values_list("pk", flat=True)[:200])
    ImportBatch.objects.filter(pk__in=some).delete()
    return timezone.now() if some else None


def _locked(pk: int) -> ImportJob:
    return ImportJob.objects.select_for_update(no_key=True).get(pk=pk)


def _waiting(pk: int, *statuses: str) -> ImportJob:
    if (job := _locked(pk)).status not in statuses:
        raise ShopError("import_moved", _("This import has moved on. See where it is now."))
    return job


def _begin_check(job: ImportJob, status: str, deaths: int = 0) -> None:
    job.status, job.deaths, job.heard, job.message = status, deaths, None, ""
    job.done = job.size = 0
    job.check_number += 1
    job.save()
    jobs.schedule(advance, job.pk, job.check_number)


def _end(job: ImportJob, status: str, message: str = "") -> None:
    if job.status != Status.WRITING:
        job.done = job.size = 0
    job.status, job.message, job.has_turn = status, message, None
    job.save()
    jobs.schedule(tidy, job.pk)


def _mind_check(seen: ImportJob) -> datetime | None:
    """A check sorts the whole file in a temporary database, so it has a thread of its own."""
    with transaction.atomic():
        job, now = _locked(seen.pk), timezone.now()
        if (job.status, job.check_number) != (seen.status, seen.check_number):
            return now
        if job.heard and job.heard > now - SILENCE:
            return now + timedelta(seconds=SLICE_SECONDS)
        if job.heard and job.deaths + 1 >= MAX_DEATHS:
            _end(job, Status.FAILED, _("The check broke off each time. The server's log says why."))
            return None
        if job.heard:
            _begin_check(job, job.status, job.deaths + 1)
            return None
        job.heard = now
        job.save()
    background.start(f"import-{job.pk}-{job.check_number}", partial(staging.run, job)).join(
        SLICE_SECONDS
    )
    return timezone.now()


def _write_slice(job: ImportJob) -> None:
    categories = Categories()
    until = time.monotonic() + SLICE_SECONDS
    try:
        with writing.in_bulk():
            while _write_batch(job.pk, categories) and time.monotonic() < until:
                pass
    except ShopError as refusal:
        _fail(job.pk, refusal.message)
    except (IntegrityError, DataError):
        logger.exception("Import %s could not write a batch", job.pk)
        _fail(job.pk, _("The database refused a batch. The server's log says why."))


@transaction.atomic
def _fail(pk: int, message: str) -> None:
    if (job := _locked(pk)).status == Status.WRITING:
        _end(job, Status.FAILED, message)


def _write_batch(pk: int, categories: Categories) -> bool:
    """Once only, or stock that has been sold since would be set back."""
    with writing.turn():
        if (job := _locked(pk)).status != Status.WRITING:
            return False
        if not (batch := job.batches.filter(check_number=job.check_number).first()):
            _end(job, Status.DONE)
            return False
        some = listings.loads(batch.listings)
        writing.apply(some, categories, update_stock=job.choices["update_stock"])
        batch.delete()
        job.done += len(some)
        job.save(update_fields=["done"])
    return True
