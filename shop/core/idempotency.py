"""Writes that happen once, however often they are sent."""

from collections.abc import Callable
from datetime import timedelta
from hashlib import sha256

from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from shop.core import callouts
from shop.core.errors import Invalid
from shop.core.models import IdempotencyKey

MAX_KEY_LENGTH = 255
KEPT_FOR = timedelta(days=30)


def once(owner: str, key: str, request: bytes, write: Callable[[], int | None]) -> int | None:
    """Run `write` unless `owner` has used `key` before, and return the id that it gave.

    The key commits with the write, so a refused request can be sent again under the same key.
    """
    if len(key) > MAX_KEY_LENGTH:
        raise Invalid("idempotency_key_too_long", _("Use a key of at most 255 characters."))
    record = IdempotencyKey(
        digest=sha256(f"{owner}\n{key}".encode()).hexdigest(), request=sha256(request).hexdigest()
    )

    def first_time() -> int | None:
        try:
            # A second sender waits here until the first has committed or given up.
            with transaction.atomic():
                record.save(force_insert=True)
        except IntegrityError:
            return _replay(record)
        record.result = write()
        if record.result is not None:
            record.save(update_fields=["result"])
        return record.result

    return callouts.atomic(first_time)


def forget_old_keys() -> None:
    IdempotencyKey.objects.filter(created__lt=timezone.now() - KEPT_FOR).delete()


def _replay(repeat: IdempotencyKey) -> int | None:
    first = IdempotencyKey.objects.get(pk=repeat.digest)
    if first.request != repeat.request:
        raise Invalid(
            "idempotency_key_reused", _("This key was used for another request. Send a new key.")
        )
    return first.result
