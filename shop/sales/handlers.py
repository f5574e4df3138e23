"""Discards the files that a picture, a text or the logo lets go of, however its row is changed."""

from typing import Any

from django.db.models.signals import post_delete, post_save, pre_delete, pre_save
from django.dispatch import receiver

from shop.core.models import Shop
from shop.sales.models import Picture, fields
from shop.sales.pictures import files

_FILES: dict[Any, list[str]] = {Picture: ["file", "sized"], Shop: ["logo"]}


@receiver(pre_save, sender=Picture)
@receiver(pre_save, sender=Shop)
def note_files(sender: Any, instance: Any, using: str, raw: bool, **_: Any) -> None:
    rows = sender.objects.using(using).filter(pk=instance.pk).values_list(*_FILES[sender])
    instance._stored_files = () if raw or instance.pk is None else rows.first() or ()


@receiver(post_save, sender=Picture)
@receiver(post_save, sender=Shop)
def discard_replaced(sender: Any, instance: Any, **_: Any) -> None:
    kept = {str(getattr(instance, field)) for field in _FILES[sender]}
    files.discard(*set(instance._stored_files) - kept)


@receiver(post_delete, sender=Picture)
def discard_deleted(instance: Picture, **_: Any) -> None:
    files.discard(instance.file.name, instance.sized)


def note_owned(sender: Any, instance: Any, raw: bool = False, **_: Any) -> None:
    is_stored = instance.pk and not raw
    instance._stored_files = fields.stored_files(sender, pk=instance.pk) if is_stored else set()


def discard_disowned(sender: Any, instance: Any, **_: Any) -> None:
    if instance._stored_files:
        files.discard(*instance._stored_files - fields.stored_files(sender, pk=instance.pk))


for _owner in fields.owners():
    pre_save.connect(note_owned, _owner)
    pre_delete.connect(note_owned, _owner)
    post_save.connect(discard_disowned, _owner)
    post_delete.connect(discard_disowned, _owner)
