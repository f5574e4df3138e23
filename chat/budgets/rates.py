"""How often a visitor may write, press a button, start a chat, ask for staff or send a photo."""

import time

from django.core.cache import cache
from django.utils.translation import gettext as _

from chat.budgets.scopes import caps_for
from chat.conf import config
from chat.core.errors import TooFast
from chat.core.visitors import Visitor


def add_one(key: str, seconds: int) -> int:
    return 1 if cache.add(key, 1, seconds) else cache.incr(key)


def _count(what: str, scopes: dict[str, float], seconds: int) -> None:
    window = int(time.time() // seconds)
    # From the narrowest scope out: what one person is refused is never counted against the rest.
    for scope, cap in scopes.items():
        key = f"clerk:{what}:{window}:{scope.replace(' ', '-')}"
        if add_one(key, 2 * seconds) > cap:
            raise TooFast(_("That is too many requests at once. Please wait a little."))


def _own(visitor: Visitor, cap: int) -> dict[str, float]:
    return {f"user {visitor.user.pk}" if visitor.user else f"guests at {visitor.address}": cap}


def count_message(visitor: Visitor) -> None:
    limits = config().limits
    scopes = caps_for(
        visitor,
        user=limits.user_messages_per_minute,
        guest=limits.guest_messages_per_minute,
        site=limits.site_messages_per_minute,
    )
    _count("messages", scopes, 60)


def count_action(visitor: Visitor) -> None:
    _count("actions", _own(visitor, config().limits.actions_per_minute), 60)


def count_public_request(visitor: Visitor) -> None:
    limits = config().limits
    scopes = _own(visitor, limits.actions_per_minute)
    _count("public", scopes | {"site": limits.public_requests_per_minute}, 60)


def allows_public_trace() -> bool:
    """Strangers must not be able to fill the database."""
    stored = add_one(f"clerk:public-traces:{int(time.time() // 3600)}", 2 * 3600)
    return stored <= config().limits.public_traces_per_hour


def count_conversation(visitor: Visitor) -> None:
    _count("conversations", _own(visitor, config().limits.conversations_per_hour), 3600)


def count_handoff(visitor: Visitor) -> None:
    cap = config().limits.handoffs_per_hour
    _count("handoffs", caps_for(visitor, user=cap, guest=cap, site=cap * 100), 3600)


def count_photo(visitor: Visitor) -> None:
    own, site = config().limits.photos_per_hour, config().limits.site_photos_per_hour
    _count("photos", caps_for(visitor, user=own, guest=own, site=site), 3600)
