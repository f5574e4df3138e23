"""What a real shop must have right before it starts. `check --deploy` reports the same."""

import ipaddress
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core import checks
from django.core.exceptions import ImproperlyConfigured
from django.core.files.storage import storages

from agentcore import ModelError, NoModel
from chat.conf import config
from chat.core import runtime
from shop.jobs import mail

KEY_LENGTH = 50
MAKE_KEY = 'Make one with: python -c "import secrets; print(secrets.token_urlsafe(50))"'


def faults(host: str = "127.0.0.1", workers: int = 1) -> list[str]:
    """A sentence for each. A trial that only this machine can reach needs no setting at all."""
    return [*_anywhere(workers), *(_in_public() if is_public(host) else ())]


def is_public(host: str = "127.0.0.1") -> bool:
    return not (is_loopback(host) and is_loopback(urlsplit(settings.SHOP_URL).hostname or ""))


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


@checks.register(deploy=True)
def deployment(**_: Any) -> list[checks.Error]:
    found = [*_anywhere(settings.WEB_CONCURRENCY), *_in_public()]
    return [checks.Error(fault, id="shop.E001") for fault in found]


def _anywhere(workers: int) -> Iterator[str]:
    if workers > 1 and not settings.REDIS_URL:
        yield "Set REDIS_URL, or run one worker: several share their limits and chats through it."
    if settings.STRIPE_WEBHOOK_SECRET and not settings.STRIPE_SECRET_KEY:
        yield "Set STRIPE_SECRET_KEY: STRIPE_WEBHOOK_SECRET is of no use without it."
    try:
        storages["default"].url("logo.png")
    except Exception as error:  # Each storage has errors of its own.
        yield f"STORAGE_BACKEND and STORAGE_OPTIONS do not give a storage with addresses: {error}"
    try:
        config()
        runtime.model()
    except ImproperlyConfigured as error:
        yield f"CLERK_LIMITS cannot be used: {error}"
    except NoModel:
        pass
    except ModelError as error:
        yield f"The model is set up wrongly by an OPENAI_, ANTHROPIC_ or AGENT_ variable: {error}"


def _in_public() -> Iterator[str]:
    if settings.SHOP_DEMO:
        yield "SHOP_DEMO must be off: it takes play money."
    if settings.DEBUG:
        yield "DEBUG must be off: its error pages show the shop's code and settings."
    if not settings.SHOP_URL.startswith("https://"):
        yield "SHOP_URL must be the shop's public address, starting with https://."
    if not settings.FORWARDED_ALLOW_IPS:
        yield (
            "Set FORWARDED_ALLOW_IPS to the address of the proxy that provides HTTPS, such as "
            "127.0.0.1. Without it, all visitors count as one."
        )
    key = str(settings.SECRET_KEY)
    if len(key) < KEY_LENGTH or len(set(key)) < 5 or key.startswith("django-insecure-"):
        yield f"SECRET_KEY must be at least {KEY_LENGTH} random characters. {MAKE_KEY}"
    elif not settings.ON_SQLITE and settings.SECRET_KEY_IS_STORED:
        yield f"Set SECRET_KEY, so that all of this database's servers have the same. {MAKE_KEY}"
    if not mail.is_set_up():
        yield "Set EMAIL_URL to a mail server, or customers get no receipts and no password resets."
    if settings.DEFAULT_FROM_EMAIL.endswith("@localhost"):
        yield "Set EMAIL_FROM to the address that the shop's mail comes from."
