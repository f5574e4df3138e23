"""The clerk's name, greeting and instructions: the owner's, or else those in `CLERK`."""

from typing import NamedTuple, cast

from django.core.cache import cache
from django.db import transaction

from chat.conf import config
from chat.models import Clerk

_KEY = "clerk:persona"
# Every page shows the name. With a cache in each worker, an edit takes this long to reach them all.
_SECONDS = 60


class Persona(NamedTuple):
    name: str
    greeting: str
    instructions: str


def default() -> Persona:
    clerk = config()
    # Each may be marked for translation.
    return Persona(str(clerk.name), str(clerk.greeting), str(clerk.instructions))


def current() -> Persona:
    own = cast(Persona, cache.get_or_set(_KEY, _stored, _SECONDS))
    return Persona(*(mine or usual for mine, usual in zip(own, default(), strict=True)))


def save(clerk: Clerk) -> None:
    """What is left as the default is not stored, so that it follows the settings and language."""
    for name, usual in default()._asdict().items():
        if getattr(clerk, name).split() == str(usual).split():
            setattr(clerk, name, "")
    clerk.save()
    transaction.on_commit(lambda: cache.delete(_KEY))


def _stored() -> tuple[str, ...]:
    return Clerk.objects.values_list(*Persona._fields).first() or ("", "", "")
