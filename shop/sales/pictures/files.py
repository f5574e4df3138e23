"""The files behind pictures, texts and the logo. All are public, so none may outlive its use."""

import logging
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import chain
from pathlib import PurePosixPath
from urllib.parse import unquote

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from shop.core.errors import Invalid
from shop.core.models import Shop
from shop.core.pictures import metadata
from shop.jobs import services as jobs
from shop.sales.models import DiscardedFile, Picture, Product, fields

logger = logging.getLogger(__name__)

#: How long one run of a job lasts, so that others get their turn.
SLICE_SECONDS = 5.0

_SIZED = "products/sized/"
_MENTION = re.compile(r"(?=/((?:products|shop)/[^\s\"'<>?#]{1,1000}))")


def discard(*names: str | None) -> None:
    """Have these files deleted once the transaction commits, unless something still shows them."""
    if rows := [DiscardedFile(name=_unit(name)) for name in names if name]:
        with transaction.atomic():
            DiscardedFile.objects.bulk_create(rows)
            jobs.schedule(delete_discarded)


def delete_discarded() -> datetime | None:
    """The job."""
    if not (rows := list(DiscardedFile.objects.order_by("pk")[:1000])):
        return None
    used, until = _used(), time.monotonic() + SLICE_SECONDS
    done = []
    for row in rows:
        if row.name not in used:
            _delete(row.name)
        done.append(row.pk)
        if time.monotonic() > until:
            break
    DiscardedFile.objects.filter(pk__in=done).delete()
    return timezone.now() if DiscardedFile.objects.exists() else None


def strip(name: str) -> tuple[bytes, str]:
    """`metadata.strip` for a stored file, which is rewritten and keeps its address."""
    with default_storage.open(name) as file:
        data = file.read()
    bare, suffix = metadata.strip(data)
    if bare != data:
        _rewrite(name, bare)
    return bare, suffix


def _rewrite(name: str, bare: bytes) -> None:
    # A storage cannot replace a file in one step. With a spare, a crash loses no picture.
    spare = default_storage.save(name, ContentFile(bare), max_length=100)
    if spare != name:
        _repoint(name, spare)
        default_storage.delete(name)
        _repoint(spare, default_storage.save(name, ContentFile(bare), max_length=100))
        default_storage.delete(spare)


def tidy_storage(before: str, after: str = "") -> None:
    """A job: strip the files in use, and delete the others, from the name `after` on.

    Those written since the time `before` stay, since this database may not know their rows.
    """
    names = sorted(name for name in _stored() if name > after)
    used, until = _used(), time.monotonic() + SLICE_SECONDS
    for name in names:
        try:
            _tidy(name, datetime.fromisoformat(before), is_used=name in used)
        except (Invalid, FileNotFoundError) as error:
            logger.warning("%s is left as it is: %s", name, error)
        if time.monotonic() > until:
            jobs.schedule(tidy_storage, before, name)
            return


def _tidy(name: str, before: datetime, *, is_used: bool) -> None:
    if is_used:
        if not (name.startswith(_SIZED) or name.lower().endswith(".svg")):
            strip(name)
    elif all(default_storage.get_modified_time(each) < before for each in _files(name)):
        _delete(name)


@transaction.atomic
def _repoint(old: str, new: str) -> None:
    Picture.objects.filter(file=old).update(file=new)
    Shop.objects.filter(logo=old).update(logo=new)


def _unit(name: str) -> str:
    """A picture's sizes stay and go together, so their folder stands for them."""
    return str(PurePosixPath(name).parent) if name.startswith(_SIZED) and "." in name else name


def _files(unit: str) -> list[str]:
    return _listed(unit)[1] if unit.startswith(_SIZED) else [unit]


def _delete(unit: str) -> None:
    # On a disk, the empty folder would stay.
    for name in dict.fromkeys([*_files(unit), unit]):
        default_storage.delete(name)


def _stored() -> Iterator[str]:
    yield from _listed("products")[1]
    yield from _listed("shop")[1]
    yield from _listed(_SIZED.rstrip("/"))[0]


def _listed(folder: str) -> tuple[list[str], list[str]]:
    """The whole names of its folders, and of its files."""
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        return [f"{folder}/{each}" for each in folders], [f"{folder}/{each}" for each in files]
    return [], []


def _used() -> set[str]:
    """The files that rows own, and those whose address is in a link or a description."""
    names = set(Shop.objects.values_list("logo", flat=True))
    names.update(*map(fields.stored_files, fields.owners()))
    for owned in Picture.objects.exclude(file="").values_list("file", "sized").iterator():
        names.update(owned)
    for folder in ("/products/", "/shop/"):
        links = Picture.objects.filter(file="", link__contains=folder).values_list("link")
        texts = Product.objects.filter(description__contains=folder).values_list("description")
        for (text,) in chain(links.iterator(), texts.iterator()):
            names.update(map(unquote, _MENTION.findall(text)))
    return {_unit(name) for name in names if name}
