"""What the model is told about the site in every request, from the function in `CLERK["FACTS"]`."""

from django.conf import settings
from django.core.cache import cache
from django.utils import translation
from django.utils.module_loading import import_string

from chat.conf import config

MOST_CHARACTERS = 1_000
_KEY, _SECONDS = "clerk:facts", 60


def current() -> str:
    return str(cache.get_or_set(_KEY, _gathered, _SECONDS)) if config().facts else ""


def _gathered() -> str:
    """Whole lines only: half of a fact would be a false one."""
    kept, room = [], MOST_CHARACTERS
    # Everyone shares them, so they do not depend on the language of whoever came first.
    with translation.override(settings.LANGUAGE_CODE):
        for fact in import_string(config().facts)():
            line = " ".join(str(fact).split())
            if len(line) < room:
                kept.append(line)
                room -= len(line) + 1
    return "\n".join(kept)
