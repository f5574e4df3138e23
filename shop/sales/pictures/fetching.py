"""Downloading a linked picture. A link comes from a file, so it is not trusted."""

from django.utils.translation import gettext as _

from shop.core.errors import Invalid
from shop.core.outbound.sending import Request, Unavailable, send
from shop.core.pictures import checks

#: For the whole download, with its redirects.
SECONDS = 30.0
MAX_REDIRECTS = 5

# No WebP or AVIF is asked for by name, or a CDN would send its own lossy copy of the original.
_HEADERS = {"Accept": "image/*"}


def fetch(link: str) -> bytes:
    """Raises `Unavailable`, or `Invalid` where trying again would not help."""
    reply = send(Request(link, _HEADERS, SECONDS, checks.MAX_BYTES, redirects=MAX_REDIRECTS))
    if reply.status != 200:
        message = _("The server answered with status %d.") % reply.status
        passing = reply.status in (408, 429) or reply.status >= 500
        raise Unavailable(message) if passing else Invalid("picture_refused", message)
    if reply.is_cut:
        raise checks.too_large()
    return reply.body
