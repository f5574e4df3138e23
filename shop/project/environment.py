"""Reading environment variables. One that is empty counts as unset.

A bad value is refused with a sentence that names its variable. An address is never quoted in one,
because it may hold a password.
"""

import ipaddress
import json
import os
import re
from collections.abc import Collection
from email.utils import parseaddr
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit
from zoneinfo import ZoneInfo

from babel import Locale, UnknownLocaleError, numbers
from django.conf.global_settings import LANGUAGES
from django.core.exceptions import ImproperlyConfigured
from dotenv.parser import parse_stream
from environ import Env

YES, NO = ("true", "yes", "on", "1"), ("false", "no", "off", "0")


def load(path: Path) -> None:
    """Take the variables that are not set already from a `.env` file, if there is one."""
    if not path.is_file():
        return
    try:
        with path.open(encoding="utf-8-sig") as file:
            lines = list(parse_stream(file))
    except (OSError, UnicodeError):
        raise ImproperlyConfigured(f"{path} must be readable, and saved as UTF-8.") from None
    values = {}
    for line in lines:
        if line.error or (line.key and line.value is None):
            start = line.original.string.removesuffix(line.original.string.lstrip())
            number = line.original.line + start.count("\n")
            raise ImproperlyConfigured(f"Line {number} of {path} must have the form NAME=value.")
        if line.key:
            values[line.key] = line.value or ""
    for name, value in values.items():
        os.environ.setdefault(name, value)


def text(name: str, default: str = "") -> str:
    value = os.environ.get(name, "").strip()
    if re.fullmatch(r"""(["']).*\1""", value):
        # Docker passes on the quotes in a file of variables.
        raise ImproperlyConfigured(f"{name} has quotes in its value. Write it without them.")
    return value or default


def choice(name: str, choices: Collection[str], default: str) -> str:
    if (value := text(name, default).lower()) not in choices:
        raise _unfit(name, f"one of {', '.join(choices)}")
    return value


def flag(name: str) -> bool:
    if (value := text(name, "false").lower()) not in YES + NO:
        raise _unfit(name, "true or false")
    return value in YES


def number(name: str, default: int, *, least: int = 1, most: int) -> int:
    value = text(name, str(default))
    if not (re.fullmatch(r"[0-9]{1,9}", value) and least <= int(value) <= most):
        raise _unfit(name, f"a whole number from {least} to {most}")
    return int(value)


def mapping(name: str) -> dict[str, Any]:
    try:
        value = json.loads(text(name, "{}"))
    except ValueError:
        value = None
    if not isinstance(value, dict):
        raise ImproperlyConfigured(f'{name} must be a JSON object, as in {{"name": "value"}}.')
    return value


def limits(name: str) -> dict[str, float]:
    found = mapping(name)
    if not all(type(value) in (int, float) and value >= 0 for value in found.values()):
        raise _unfit(name, "a JSON object whose values are numbers, none below 0")
    return found


def secret(name: str, *prefixes: str) -> str:
    if (value := text(name)) and not value.startswith(prefixes):
        raise ImproperlyConfigured(f"{name} must start with {' or '.join(prefixes)}.")
    return value


def folder(name: str, default: str) -> Path:
    """A folder that this process can write in, which is made if it is missing."""
    try:
        path = Path(text(name, default)).expanduser().resolve()
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except (OSError, RuntimeError) as error:
        raise ImproperlyConfigured(f"{name} must name a folder to write in ({error}).") from None
    if not os.access(path, os.W_OK):
        raise ImproperlyConfigured(f"{name} must name a folder to write in, and {path} is not.")
    return path


def currency(name: str, default: str) -> str:
    if not numbers.is_currency(code := text(name, default).upper()):
        raise _unfit(name, "a currency's code, such as USD or EUR")
    return code


def language(name: str, default: str) -> str:
    code = text(name, default).lower().replace("_", "-")
    try:
        Locale.parse(code, sep="-")
        known = {code, code.partition("-")[0]} & dict(LANGUAGES).keys()
        if known and re.fullmatch(r"[a-z0-9-]+", code):
            return code
    except (ValueError, UnknownLocaleError):
        pass
    raise _unfit(name, "a language that Django knows, such as en-gb or de")


def time_zone(name: str, default: str) -> str:
    try:
        return ZoneInfo(text(name, default)).key
    except (KeyError, ValueError, OSError):
        raise _unfit(name, "a time zone, such as Europe/Paris") from None


def sender(name: str, default: str) -> str:
    value = text(name, default)
    if "\n" in value or not re.fullmatch(r"[^@\s]+@[^@\s]+", parseaddr(value)[1]):
        raise _unfit(name, "an email address, such as shop@example.com")
    return value


def networks(name: str, whose: str = "your proxy's") -> list[str]:
    try:
        found = [ipaddress.ip_network(each) for each in text(name).replace(",", " ").split()]
    except ValueError:
        found = None
    if found is None or any(network.prefixlen == 0 for network in found):
        # With every address trusted, the client's own entry in X-Forwarded-For would be believed.
        raise _unfit(name, f"{whose} own addresses or networks, such as 127.0.0.1,10.0.0.0/8")
    return [str(network) for network in found]


def site_url(name: str, default: str) -> str:
    """An origin, spelt as a browser sends it."""
    example = "https://shop.example.com"
    url = _url(name, ("https", "http"), example) or urlsplit(default)
    host = url.hostname or ""
    if url.path.strip("/") or url.query or url.fragment or url.username:
        raise ImproperlyConfigured(f"{name} must end with its host or port, as in {example}.")
    if not re.fullmatch(r"[a-z0-9.:-]+", host):
        raise ImproperlyConfigured(f"{name} must have an ASCII host name, as in {example}.")
    port = "" if url.port in (None, 443 if url.scheme == "https" else 80) else f":{url.port}"
    return f"{url.scheme}://{f'[{host}]' if ':' in host else host}{port}"


def database(name: str) -> dict[str, Any] | None:
    example = "postgres://user:password@host:5432/name"
    if not (url := _url(name, ("postgres", "postgresql", "sqlite"), example)):
        return None
    if url.path.strip("/") in ("", ":memory:"):
        raise ImproperlyConfigured(f"{name} must end with a database's name, as in {example}.")
    config: dict[str, Any] = Env.db_url_config(text(name))
    return config


def redis_url(name: str) -> str:
    example = "redis://:password@host:6379/0"
    url = _url(name, ("redis", "rediss"), example)
    if url and not (url.hostname and re.fullmatch(r"/?[0-9]*", url.path)):
        raise ImproperlyConfigured(f"{name} must have a host and a number, as in {example}.")
    return text(name)


def email(name: str) -> dict[str, Any]:
    example = "smtp+tls://user:password@smtp.example.com:587"
    url = _url(name, Env.EMAIL_SCHEMES, example) or urlsplit("consolemail://")
    config: dict[str, Any] = Env.email_url_config(text(name, "consolemail://"))
    if url.scheme.startswith("smtp"):
        if not url.hostname:
            raise ImproperlyConfigured(f"{name} must have a host, as in {example}.")
        if url.scheme == "smtps" and url.port == 465:
            # django-environ takes `smtps` for STARTTLS, which this port never speaks.
            config |= {"EMAIL_USE_TLS": False, "EMAIL_USE_SSL": True}
        config["EMAIL_PORT"] = url.port or {"smtp": 25, "smtp+ssl": 465}.get(url.scheme, 587)
    return {key: value for key, value in config.items() if key.startswith("EMAIL_")}


def _url(name: str, schemes: Collection[str], example: str) -> SplitResult | None:
    if not (value := text(name)):
        return None
    try:
        url = urlsplit(value)
        fits = url.scheme in schemes and url.port != 0 and not url.fragment
    except ValueError:
        fits = False
    if not fits:
        hint = " In a password, write / as %2F, ? as %3F and # as %23." if "@" in value else ""
        raise ImproperlyConfigured(f"{name} must be an address such as {example}.{hint}")
    return url


def _unfit(name: str, wanted: str) -> ImproperlyConfigured:
    return ImproperlyConfigured(f"{name} must be {wanted}, and not {text(name)!r}.")
