"""An admin form acts once, however often it is sent.

Each drawing of a form has a key. `backoffice/forms.js` gives a page that Back fetches anew the key
that it had before, so only a form that is opened afresh can do the same thing again.
"""

from collections.abc import Callable
from uuid import uuid4

from django.contrib import messages
from django.http import HttpRequest
from django.utils.translation import gettext as _

from shop.core import idempotency, preview_etag
from shop.core.admin_forms import resuming
from shop.core.errors import Invalid, ShopError

#: What differs between two sends of the same values: tokens, and the button that was pressed.
_INCIDENTAL = {
    *("csrfmiddlewaretoken", resuming.DRAWN_FOR, "agreed", "preview"),
    *("_save", "_continue", "_addanother"),
}


class SentBefore(ShopError):
    """The form has acted already, with other values."""


def keys(request: HttpRequest, refusal: ShopError | None = None) -> dict[str, str]:
    """For `admin/parts/keys.html`. A form that comes back keeps its key, unless that is spent."""
    unspent = "" if isinstance(refusal, SentBefore) else request.POST.get("once")
    return {"once": unspent or uuid4().hex, "drawn_for": resuming.drawn_for(request)}


def once(
    request: HttpRequest, write: Callable[[], int | None], *, may_differ: bool = False
) -> int | None:
    """Run `write`, or say that it has run, and return the id that it gave.

    With `may_differ`, the same form with other values is a new send.
    """
    resuming.check(request)
    values = {name: each for name, each in request.POST.lists() if name not in _INCIDENTAL}
    files = [(name, file.name, file.size) for name, some in request.FILES.lists() for file in some]
    sent = preview_etag.fingerprint([values, files])
    key = [request.path, request.POST.get("once") or uuid4().hex, may_differ and sent]
    ran = False

    def first() -> int | None:
        nonlocal ran
        ran = True
        return write()

    try:
        result = idempotency.once(
            f"admin:{request.user.pk}", preview_etag.fingerprint(key), sent.encode(), first
        )
    except Invalid:
        if ran:
            raise
        message = _(
            "This form was sent before, with other values, and was carried out then. Nothing "
            "more has been done. To do this as well, send it again."
        )
        raise SentBefore("sent_before", message) from None
    if not ran:
        message = _("That form was sent twice. It was carried out the first time only.")
        messages.info(request, message)
    return result
