"""What ends a customer's assistants, and what their export says of them."""

from dataclasses import asdict
from typing import Any

from django.db.models.signals import pre_save
from django.dispatch import receiver

from chat.core import personal_data
from shop.accounts.models import User
from shop.accounts.signals import erasing, exporting
from shop.assistants import connections


@receiver(pre_save, sender=User)
def end_with_the_password(instance: User, update_fields: frozenset[str] | None, **_: Any) -> None:
    """And with a block, so that lifting it brings none back."""
    if instance.pk and (update_fields is None or update_fields & {"password", "is_active"}):
        stored = User.objects.filter(pk=instance.pk)
        if not instance.is_active or stored.exclude(password=instance.password).exists():
            connections.end(instance)


@receiver(erasing)
def erase_assistants(user: User, **_: Any) -> None:
    connections.end(user)


@receiver(exporting)
def export_assistants(user: User, **_: Any) -> dict[str, Any]:
    return {
        "assistants": [asdict(connection) for connection in connections.of(user)],
        "assistant_calls": personal_data.export_calls(user),
    }
