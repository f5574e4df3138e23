"""An uploaded file's import, as a job: checked, previewed, confirmed, and written in slices.

All its state is in rows, so any process can take the next step.
"""

import json
import time
from collections import Counter
from dataclasses import asdict
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from shop.core.errors import Invalid, ShopError
from shop.core.sheets import BadFile
from shop.imports.importer import Record, registry
from shop.imports.models import Piece, Upload
from shop.jobs import background
from shop.jobs import services as jobs
from shop.sales.importing import writing
from shop.sales.importing.uploads import KEPT, MAX_DEATHS, MAX_UPLOAD, SLICE_SECONDS

Status = Upload.Status

PIECE_BYTES = 2**20
#: A check that has been silent for this long is taken for dead. It sorts the whole file in silence.
SILENCE = timedelta(minutes=5)


class _Replaced(Exception):
    """The upload was stopped, or another check has taken over."""


def receive(kind: str, file: UploadedFile, by: Any) -> Upload:
    if (file.size or 0) > MAX_UPLOAD:
        message = _("The file is over %d MB. Split it.") % (MAX_UPLOAD // 2**20)
        raise Invalid("file_too_large", message, field="file")
    with transaction.atomic():
        language = translation.get_language() or ""
        upload = Upload.objects.create(kind=kind, name=file.name or "", by=by, language=language)
        jobs.schedule(expire, upload.pk, at=upload.created + KEPT)
    for content in file.chunks(PIECE_BYTES):
        upload.pieces.create(content=content)
    jobs.schedule(mind_check, upload.pk)
    return upload


@transaction.atomic
def confirm(pk: int) -> None:
    if not _in(pk, Status.READY).update(status=Status.WRITING):
        raise ShopError("import_moved", _("This import has moved on. See where it is now."))
    jobs.schedule(write_slice, pk)


def stop(pk: int) -> None:
    """What has been written stays."""
    _end(_in(pk, Status.CHECKING, Status.READY, Status.WRITING), pk, Status.STOPPED)


def expire(pk: int) -> None:
    _end(_in(pk, Status.CHECKING, Status.READY), pk, Status.STOPPED)


def tidy(pk: int) -> datetime | None:
    """Delete what is left of the file, a little at a time."""
    some = list(Piece.objects.filter(upload=pk).values_list("pk", flat=True)[:20])
    Piece.objects.filter(pk__in=some).delete()
    return timezone.now() if some else None


def mind_check(pk: int) -> datetime | None:
    """A check cannot be cut into slices, so it has a thread, which this job starts and restarts."""
    checking, now = _in(pk, Status.CHECKING), timezone.now()
    idle = checking.filter(Q(heard=None) | Q(heard__lt=now - SILENCE))
    _end(idle.filter(check_number__gte=MAX_DEATHS), pk, Status.FAILED)
    if idle.update(heard=now, check_number=F("check_number") + 1):
        upload = Upload.objects.get(pk=pk)
        thread = background.start(f"upload-{pk}-{upload.check_number}", partial(_check, upload))
        thread.join(SLICE_SECONDS)
    return timezone.now() + timedelta(seconds=SLICE_SECONDS) if checking.exists() else None


def write_slice(pk: int) -> datetime | None:
    until = time.monotonic() + SLICE_SECONDS
    with writing.in_bulk():
        while _write_batch(pk):
            if time.monotonic() > until:
                return timezone.now()
    return None


def _in(pk: int, *statuses: str) -> QuerySet[Upload]:
    return Upload.objects.filter(pk=pk, status__in=statuses)


@transaction.atomic
def _end(rows: QuerySet[Upload], pk: int, status: str, **fields: Any) -> None:
    if rows.update(status=status, **fields):
        jobs.schedule(tidy, pk)


def _check(upload: Upload) -> None:
    mine = _in(upload.pk, Status.CHECKING).filter(check_number=upload.check_number)
    size = 0

    def keep(batch: list[Record]) -> None:
        nonlocal size
        size += len(batch)
        with transaction.atomic():
            if not mine.update(heard=timezone.now(), size=size):
                raise _Replaced
            content = json.dumps(batch).encode()
            upload.pieces.create(check_number=upload.check_number, content=content)

    with TemporaryDirectory() as folder, translation.override(upload.language):
        path, parts = Path(folder, "upload.csv"), upload.pieces.filter(check_number=0)
        with path.open("wb") as file:
            for pk in list(parts.values_list("pk", flat=True)):
                file.writelines(parts.filter(pk=pk).values_list("content", flat=True))
        try:
            report = registry[upload.kind]().check(path, keep)
        except BadFile as bad:
            _end(mine, upload.pk, Status.FAULTY, report={"faults": list(map(asdict, bad.faults))})
        except _Replaced:
            return
        else:
            found = {
                sort: list(map(asdict, getattr(report, sort))) for sort in ("skipped", "notes")
            }
            mine.update(status=Status.READY, report=vars(report) | found)


def _write_batch(pk: int) -> bool:
    with writing.turn():
        running = _in(pk, Status.WRITING)
        if not (upload := running.select_for_update(no_key=True).first()):
            return False
        if not (piece := upload.pieces.filter(check_number=upload.check_number).first()):
            _end(running, pk, Status.DONE)
            return False
        records = json.loads(bytes(piece.content))
        counts = registry[upload.kind]().apply(records, write=True)
        running.update(written=counts + Counter(upload.written), done=upload.done + len(records))
        piece.delete()
    return True
