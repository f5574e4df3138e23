"""Web addresses as people and other shops write them, and as redirects compare them."""

import re
import unicodedata
from dataclasses import dataclass, replace
from urllib.parse import SplitResult, parse_qsl, unquote, urlencode, urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.utils.translation import gettext as _

from shop.core.errors import Invalid

#: In bytes, which is what PostgreSQL's index counts.
LONGEST = 2000
Query = tuple[tuple[str, str], ...]

#: These say where a visitor came from, and not what they want.
_TRACKING = re.compile(r"utm_\w+|\w+clid|[gw]braid|srsltid|mc_[ce]id|_\w+", re.IGNORECASE)
_BARE_HOST = re.compile(r"www\.|[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}(?::\d+)?/", re.IGNORECASE)


@dataclass(frozen=True)
class Address:
    #: As in a link: it may be percent-encoded.
    path: str
    query: Query = ()
    fragment: str = ""
    #: The scheme and host. Empty for this shop.
    site: str = ""

    @classmethod
    def of(cls, link: str, own_host: str | None = None) -> "Address":
        """`own_host` is another name that this shop has gone by."""
        parts = urlsplit(link)
        own = {None, _host(own_host), _host(urlsplit(settings.SHOP_URL).netloc)}
        site = "" if _host(parts.netloc) in own else f"{parts.scheme}://{parts.netloc}"
        # A browser takes //host and /\host for another site.
        path = parts.path if site else "/" + parts.path.lstrip("/\\")
        return cls(
            path, tuple(parse_qsl(parts.query, keep_blank_values=True)), parts.fragment, site
        )

    def __str__(self) -> str:
        query = self.query and f"?{urlencode(self.query)}"
        return f"{self.site}{self.path}{query or ''}{self.fragment and '#'}{self.fragment}"

    @property
    def segments(self) -> list[str]:
        return [each for each in _folded(unquote(self.path)).split("/") if each]

    @property
    def asks(self) -> Query:
        """The parameters that may choose a page."""
        return tuple(pair for pair in self.query if not _TRACKING.fullmatch(pair[0]))

    @property
    def key(self) -> str:
        """The same for each way of writing one address."""
        path = "/" + "/".join(self.segments)
        pairs = sorted((_folded(name), _folded(value)) for name, value in self.asks)
        path = re.sub(r"[%?#\s]", lambda mark: _encoded(mark[0]), path)
        return f"{path}?{urlencode(pairs)}" if pairs else path

    def keeping(self, query: Query) -> "Address":
        """With those of a visitor's parameters that it lacks. Another site is told none."""
        own = dict(self.query)
        more = () if self.site else tuple(pair for pair in query if pair[0] not in own)
        return replace(self, query=self.query + more)


def source(typed: str) -> str:
    """What to store for an old address, whichever host it was on."""
    key = replace(Address.of(_split(typed, "source").geturl()), site="").key
    if key == "/":
        message = _("That is the home page, which cannot be redirected.")
        raise Invalid("home_page", message, field="source")
    _check_length(key, "source")
    return key


def target(typed: str, old: str = "") -> str:
    """What to store for a new address. On the host of the `old` one, it is a page of this shop."""
    parts = _split(typed, "target")
    if not Address.of(parts.geturl(), old and _split(old, "source").netloc).site:
        return parts._replace(scheme="", netloc="", path="/" + parts.path.lstrip("/")).geturl()
    try:
        URLValidator(["http", "https"])(link := parts.geturl().replace(" ", "%20"))
    except ValidationError:
        raise _no_address("target") from None
    return link


def _split(typed: str, field: str) -> SplitResult:
    text = typed.strip()
    _check_length(text, field)
    if text.startswith("//") or _BARE_HOST.match(text):
        text = f"https://{text.lstrip('/')}"
    try:
        parts = urlsplit(text)
    except ValueError:
        raise _no_address(field) from None
    is_web = parts.scheme in ("http", "https") and parts.netloc
    is_plain = text and unquote(text).isprintable() and "\\" not in text
    if not is_plain or (parts.scheme and not is_web):
        raise _no_address(field)
    return parts


def _no_address(field: str) -> Invalid:
    message = _("Give a path such as /pages/about, or an address that starts with https://.")
    return Invalid("no_address", message, field=field)


def _check_length(text: str, field: str) -> None:
    if len(text.encode()) > LONGEST:
        raise Invalid(
            "too_long", _("It has over %d characters. Shorten it.") % LONGEST, field=field
        )


def _host(name: str | None) -> str | None:
    return name.lower().removeprefix("www.") if name else None


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text.lower())


def _encoded(text: str) -> str:
    return "".join(f"%{byte:02x}" for byte in text.encode())
