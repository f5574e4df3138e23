"""The check of an uploaded file. It leaves a report and, once confirmed, the batches to write."""

import tempfile
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from shop.core.sheets import BadFile
from shop.sales.importing import listings
from shop.sales.importing.checking import Plan, Settings, check
from shop.sales.importing.report import Report
from shop.sales.models import ImportJob

Status = ImportJob.Status

PULSE_SECONDS = 1.0


class _Replaced(Exception):
    """The import was stopped, or another check has taken over."""


def run(job: ImportJob) -> None:
    with translation.override(job.language), suppress(_Replaced):
        _Check(job).run()


class _Check:
    def __init__(self, job: ImportJob) -> None:
        self._job = job
        self._last_pulse = time.monotonic()

    def run(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path = self._download(Path(folder) / "products.csv")
            try:
                with check(path, Settings(**self._job.choices), self._pulse) as plan:
                    self._conclude(plan)
            except BadFile as error:
                self._hand_back(Status.FAULTY, {"faults": list(map(asdict, error.faults))})

    def _download(self, path: Path) -> Path:
        """A storage need not be a disk."""
        with default_storage.open(self._job.stored) as source, path.open("wb") as copy:
            for chunk in source.chunks():
                copy.write(chunk)
                self._pulse(0, 0)
        return path

    def _conclude(self, plan: Plan) -> None:
        job, report = self._job, _as_json(plan.report)
        if job.status == Status.CHECKING:
            self._hand_back(Status.READY, report)
        elif any(report[of]["new"] != job.report[of]["new"] for of in ("products", "variants")):
            message = _("The shop has changed since the preview, so nothing was imported yet.")
            self._hand_back(Status.READY, report, message)
        else:
            for batch in plan.batches():
                job.batches.create(check_number=job.check_number, listings=listings.dumps(batch))
                self._pulse(0, 0)
            self._record(status=Status.WRITING, report=report, done=0, size=plan.size)

    def _hand_back(self, status: str, report: dict[str, Any], message: str = "") -> None:
        self._record(status=status, report=report, message=message, has_turn=None, done=0, size=0)

    def _pulse(self, done: int, size: int) -> None:
        if time.monotonic() - self._last_pulse >= PULSE_SECONDS:
            self._record(heard=timezone.now(), done=done, size=size)
            self._last_pulse = time.monotonic()

    def _record(self, **fields: Any) -> None:
        job = self._job
        mine = ImportJob.objects.filter(pk=job.pk, status=job.status, check_number=job.check_number)
        if not mine.update(**fields):
            raise _Replaced


def _as_json(report: Report) -> dict[str, Any]:
    return {
        "format": report.format,
        "products": asdict(report.products),
        "variants": asdict(report.variants),
        "new": list(map(asdict, report.new)),
        "changed": list(map(asdict, report.changed)),
        "skipped": list(map(asdict, report.skipped)),
        "skipped_count": report.skipped.count,
        "notes": list(map(asdict, report.notes)),
        "unread_columns": report.unread_columns,
    }
