from collections.abc import Collection
from typing import Any

from django.db.models.signals import pre_save

from shop.imports.importer import register
from shop.redirects import pages, services
from shop.redirects.importing import Redirects

_HANDLES = {kind.model: kind.handle for kind in pages.KINDS.values()}


def leave_redirect(
    sender: Any, instance: Any, raw: bool, update_fields: Collection[str] | None, **_: Any
) -> None:
    field = _HANDLES[sender]
    if raw or instance.pk is None or field not in (update_fields or [field]):
        return
    changed = sender.objects.filter(pk=instance.pk).exclude(**{field: getattr(instance, field)})
    for before in changed.only(field):
        services.moved(before.get_absolute_url(), instance.get_absolute_url())


for model in _HANDLES:
    pre_save.connect(leave_redirect, model)
register(Redirects)
