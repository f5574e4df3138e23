"""The code that an analytics service hands out, read as scripts and the hosts that they call."""

import re
from dataclasses import dataclass, field
from hashlib import sha256
from html.parser import HTMLParser

from django.utils.translation import gettext as _

from shop.content.models import Analytics
from shop.core.errors import Invalid

_NAME = r"(?:[a-z0-9-]+\.)+[a-z][a-z0-9-]+(?::[0-9]{1,5})?"
#: In quotes, so that an address in a comment opens nothing.
_MENTIONED = re.compile(rf"""["'`](?:https:)?//({_NAME})""", re.IGNORECASE)
_SOURCE = re.compile(rf"(?:https:)?//({_NAME})/.*", re.IGNORECASE)
_TYPED = re.compile(rf"(?:https://)?((?:\*\.)?{_NAME})/?", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"(?!on)[a-z][a-z0-9-]*")

#: What a service's script goes on to call. It is not in the code, but in the service's own guide.
_ALSO_CALLS = {
    "www.googletagmanager.com": [
        *("*.googletagmanager.com", "*.google-analytics.com", "*.analytics.google.com"),
        *("analytics.google.com", "www.google.com", "*.doubleclick.net"),
        *("www.googleadservices.com", "pagead2.googlesyndication.com"),
    ],
    "connect.facebook.net": ["www.facebook.com"],
    "www.clarity.ms": ["*.clarity.ms", "c.bing.com"],
}


@dataclass
class Script:
    attributes: dict[str, str]
    #: Of one that was inline. The shop serves it as a file, since its pages allow no inline code.
    code: str = ""

    @property
    def digest(self) -> str:
        return sha256(self.code.encode()).hexdigest()[:20]


@dataclass(frozen=True)
class Snippet:
    scripts: list[Script] = field(default_factory=list)
    origins: list[str] = field(default_factory=list)


def current() -> Snippet:
    row = Analytics.objects.first()
    return read(row.code, row.hosts) if row else Snippet()


def read(code: str, other_hosts: str = "") -> Snippet:
    """Raises `Invalid`, so that nothing is saved which would silently count nobody."""
    parser = _Scripts()
    parser.feed(code)
    parser.close()
    if parser.inside:
        raise _unfit(_("The code breaks off. Paste it down to its last closing tag."))
    if code.strip() and not parser.scripts:
        raise _not_scripts()
    hosts = {host.lower() for script in parser.scripts for host in _hosts(script)}
    hosts.update(*(_ALSO_CALLS.get(host, ()) for host in [*hosts]))
    for typed in other_hosts.replace(",", " ").split():
        if not (found := _TYPED.fullmatch(typed)):
            message = _("“%s” is not a host, such as stats.example.com.") % typed
            raise Invalid("not_a_host", message, field="hosts")
        hosts.add(found[1].lower())
    return Snippet(parser.scripts, [f"https://{host}" for host in sorted(hosts)])


def _hosts(script: Script) -> list[str]:
    values = [f'"{value}' for value in script.attributes.values()]
    return _MENTIONED.findall(" ".join([script.code, *values]))


def _unfit(message: str) -> Invalid:
    return Invalid("not_a_script", message, field="code")


def _not_scripts() -> Invalid:
    return _unfit(_("Paste the whole code that the service gives you, and only its script tags."))


class _Scripts(HTMLParser):
    """Skips `<noscript>`, which counts only the few who run no scripts."""

    def __init__(self) -> None:
        super().__init__()
        self.scripts: list[Script] = []
        self.inside = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self.inside:
            return
        if tag not in ("script", "noscript"):
            raise _not_scripts()
        self.inside = tag
        if tag == "script":
            given = {name: value or "" for name, value in attrs if name != "nonce"}
            if "src" not in given:  # These did nothing while it was inline.
                given = {name: given[name] for name in given if name not in ("async", "defer")}
            if odd := next((name for name in given if not _ATTRIBUTE.fullmatch(name)), None):
                raise _unfit(_("A script cannot have the attribute “%s” here.") % odd)
            if "src" in given and not _SOURCE.fullmatch(given["src"]):
                raise _unfit(_("A script's address must start with https://."))
            self.scripts.append(Script(given))

    def handle_endtag(self, tag: str) -> None:
        if tag == self.inside:
            self.inside = ""

    def handle_data(self, data: str) -> None:
        if self.inside == "script":
            self.scripts[-1].code += data
        elif data.strip() and not self.inside:
            raise _not_scripts()
