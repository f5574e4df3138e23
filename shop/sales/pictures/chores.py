"""Copying linked pictures into the shop's storage, and sizing stored ones, in the background.

Each waiting picture is a row, which a thread of any process claims for a while. A download can
take half a minute, so the job only keeps those threads going.
"""

import logging
import secrets
import threading
from dataclasses import dataclass
from datetime import datetime, timedelta
from io import BytesIO
from itertools import islice

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from shop.core.errors import Invalid
from shop.core.outbound.sending import Unavailable
from shop.core.pictures import checks, metadata
from shop.jobs import background
from shop.jobs import services as jobs
from shop.sales.models import Picture, PictureChore
from shop.sales.pictures import fetching, files, sizes

logger = logging.getLogger(__name__)

#: In each process that sweeps.
THREADS = 3
MAX_TRIES = 3
LEASE = timedelta(minutes=2)
RETRY = timedelta(seconds=30)
_LOOK_AGAIN = timedelta(seconds=5)
_BATCH = 1000

LINKED = Q(file="") & ~Q(link="")
UNSIZED = Q(sized="") & ~Q(file="") & ~Q(file__iendswith=".svg")

#: A decoded picture can take 240 MB.
_decoding = threading.Lock()


@dataclass(frozen=True)
class Progress:
    copied: int
    linked: int
    waiting: int
    failed: int


def copy_soon(pictures: QuerySet[Picture]) -> int:
    """Have those that are links copied, and count them. Any that failed get new tries."""
    size_soon(pictures)
    return _queue(pictures.filter(LINKED))


def size_soon(pictures: QuerySet[Picture]) -> None:
    _queue(pictures.filter(UNSIZED))


def stop() -> None:
    """Leave the links that are still waiting as they are."""
    PictureChore.objects.filter(due__isnull=False, picture__file="").delete()


def progress() -> Progress:
    pictures = Picture.objects.exclude(link="").aggregate(
        copied=Count("pk", filter=~Q(file="")), linked=Count("pk", filter=Q(file=""))
    )
    chores = PictureChore.objects.aggregate(
        waiting=Count("due"), failed=Count("pk", filter=Q(due=None))
    )
    return Progress(**pictures, **chores)


def keep_going() -> datetime | None:
    """The job."""
    now = timezone.now()
    if PictureChore.objects.filter(due__lte=now).exists():
        for number in range(THREADS):
            background.start(f"pictures-{number}", work_off)
    return now + _LOOK_AGAIN if PictureChore.objects.filter(due__isnull=False).exists() else None


def work_off() -> None:
    """Do chores until none is due."""
    while chore := PictureChore.objects.filter(due__lte=timezone.now()).order_by("due").first():
        lease, tries = timezone.now() + LEASE, chore.tries + 1
        if PictureChore.objects.filter(pk=chore.pk, due=chore.due).update(due=lease, tries=tries):
            _attempt(PictureChore.objects.filter(pk=chore.pk, due=lease), chore.pk, tries)


def _queue(pictures: QuerySet[Picture]) -> int:
    ids = list(pictures.order_by("pk").values_list("pk", flat=True))
    rest = iter(ids)
    while batch := list(islice(rest, _BATCH)):
        with transaction.atomic():
            now = timezone.now()
            remaining = Picture.objects.select_for_update(no_key=True).filter(pk__in=batch)
            PictureChore.objects.bulk_create(
                [PictureChore(pk=pk, due=now) for pk in remaining.values_list("pk", flat=True)],
                update_conflicts=True,
                update_fields=["due", "tries", "failure"],
                unique_fields=["picture"],
            )
            if batch[0] == ids[0] or batch[-1] == ids[-1]:
                jobs.schedule(keep_going)
    return len(ids)


def _attempt(claimed: QuerySet[PictureChore], pk: int, tries: int) -> None:
    again = timezone.now() + RETRY * tries if tries < MAX_TRIES else None
    try:
        if tries > MAX_TRIES:
            raise Invalid("interrupted", _("The server stopped each time that it tried."))
        if picture := Picture.objects.filter(LINKED | UNSIZED, pk=pk).first():
            _do(picture)
    except Invalid as refusal:
        claimed.update(due=None, failure=refusal.message)
    except Unavailable as trouble:
        claimed.update(due=again, failure=trouble.message)
    except Exception:
        logger.exception("Picture %s could not be stored", pk)
        claimed.update(due=again, failure=_("It could not be stored. The server's log says why."))
    else:
        claimed.delete()


def _do(picture: Picture) -> None:
    original = picture.file.name or ""
    fetched = b"" if original else fetching.fetch(picture.link)
    with _decoding:
        data, suffix = files.strip(original) if original else metadata.strip(fetched)
        with checks.opened(BytesIO(data), enough=sizes.WIDTHS[-1]) as image:
            scaled = sizes.scale(image)
    # Named by us and by what it holds, since the name decides the type that it is served as.
    copy = {} if original else {f"products/{secrets.token_hex(12)}{suffix}": data}
    sized, copied = sizes.store(scaled), sizes.store(copy)
    unchanged = Picture.objects.filter(pk=picture.pk, file=original, link=picture.link, sized="")
    if not unchanged.update(file=original or copied[0], sized=sized[0] if sized else ""):
        files.discard(*sized[:1], *copied)
