"""The `CLERK` setting, with its defaults. docs/reference/clerk.md describes each key."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.signals import setting_changed
from django.dispatch import receiver


@dataclass(frozen=True)
class ChatLimits:
    message_characters: int = 4_000
    frame_bytes: int = 65_536
    frame_depth: int = 20
    queued_frames: int = 10
    photo_bytes: int = 20 * 2**20
    photos_per_conversation: int = 20
    file_bytes: int = 20 * 2**20
    files_per_conversation: int = 20

    user_messages_per_minute: int = 60
    guest_messages_per_minute: int = 30
    site_messages_per_minute: int = 6_000
    actions_per_minute: int = 300
    public_requests_per_minute: int = 3_000
    conversations_per_hour: int = 2_000
    handoffs_per_hour: int = 5
    photos_per_hour: int = 30
    site_photos_per_hour: int = 600

    user_sockets: int = 400
    guest_sockets: int = 400
    address_sockets: int = 2_000
    site_sockets: int = 10_000

    user_tokens_per_day: int = 1_000_000
    guest_tokens_per_day: int = 300_000
    site_tokens_per_day: int = 100_000_000

    guest_share: float = 0.2
    newcomer_share: float = 0.3
    newcomers_per_address: int = 2
    newcomer_days: int = 7

    steps: int = 12
    turn_seconds: float = 180
    approval_seconds: float = 900
    lease_seconds: float = 15
    reconnect_seconds: float = 180
    seen_seconds: float = 2

    keep_days: int = 90
    trace_days: int = 30
    public_traces_per_hour: int = 200
    transcript_bytes: int = 1_000_000
    card_bytes: int = 100_000


@dataclass(frozen=True)
class Config:
    name: str = "Clerk"
    instructions: str = ""
    facts: str = ""
    greeting: str = ""
    paths: Sequence[str] = ()
    tags: Sequence[str] = ()
    staff_paths: Sequence[str] = ()
    overrides: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    starters: Sequence[Mapping[str, Any]] = ()
    staff_starters: Sequence[Mapping[str, Any]] = ()
    sign_in_url: str = ""
    staff_emails: Sequence[str] = ()
    owner_emails: Sequence[str] = ()
    currency: str = "USD"
    origins: Sequence[str] = ()
    token_scheme: str = "Bearer"
    mcp_origins: Sequence[str] = ()
    oauth_scopes: Sequence[str] = ()
    public_tools: Sequence[str] = ()
    model: str = ""
    provider: str = ""
    is_customer: str = ""
    is_read_only: str = ""
    is_same_person: str = ""
    secrets: Sequence[str] = ()
    clean_photo: str = ""
    reply_email: str = ""
    site_url: str = ""
    threads: int = 16
    limits: ChatLimits = ChatLimits()


T = TypeVar("T", Config, ChatLimits)


def _read(kind: type[T], given: Mapping[str, Any], where: str) -> T:
    known = {each.name.upper(): each for each in fields(kind)}
    for key, value in given.items():
        if key not in known:
            raise ImproperlyConfigured(f"{where} has no key {key!r}. It takes {', '.join(known)}.")
        # Read letter by letter, "/api/" would opt in every path that starts with "/".
        if known[key].default == () and isinstance(value, str):
            raise ImproperlyConfigured(f"{where}[{key!r}] must be a list.")
    return kind(**{key.lower(): value for key, value in given.items()})


@functools.cache
def config() -> Config:
    given = getattr(settings, "CLERK", {})
    limits = _read(ChatLimits, given.get("LIMITS", {}), "CLERK['LIMITS']")
    if limits.guest_share + limits.newcomer_share >= 1:
        raise ImproperlyConfigured(
            "GUEST_SHARE and NEWCOMER_SHARE must add up to less than 1, to leave customers theirs."
        )
    return _read(Config, {"SIGN_IN_URL": settings.LOGIN_URL, **given, "LIMITS": limits}, "CLERK")


@receiver(setting_changed)
def _forget(**kwargs: Any) -> None:
    config.cache_clear()
