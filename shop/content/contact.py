"""A message from the contact form, on its way to whoever keeps the staff's inbox."""

from django.dispatch import Signal
from django.http import HttpRequest
from django.utils.translation import gettext as _

from shop.accounts.shopper import Shopper
from shop.core.rates import RateLimit, TooOften

MAX_CHARACTERS = 10_000
PER_SENDER = RateLimit("contact", 5)
#: Each message sends an email to the staff.
PER_SHOP = RateLimit("contact-all", 300)

#: Sent with `request`, `name`, `email` and `text`, in the transaction that must store them.
written = Signal()


def send(request: HttpRequest, name: str, email: str, text: str) -> None:
    """A customer who is signed in is answered at their account's address, and gives none."""
    if not (PER_SENDER.allows(Shopper.of(request).origin) and PER_SHOP.allows("")):
        message = _("We cannot take another message just now. Please send it again in an hour.")
        raise TooOften("throttled", message)
    written.send(None, request=request, name=name, email=email, text=text)
