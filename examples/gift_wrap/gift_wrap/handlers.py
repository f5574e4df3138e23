"""Telling whoever wraps. The shop imports each app's `handlers` when it starts."""

from typing import Any

from django.conf import settings
from django.core.mail import send_mail
from django.dispatch import receiver
from django.utils.translation import gettext as _

from shop.orders.models import Order
from shop.orders.signals import order_paid

from . import KEY


@receiver(order_paid)
def ask_for_wrapping(order: Order, **kwargs: Any) -> None:
    if not any(line.fee == KEY and line.standing for line in order.fees):
        return
    message = order.metadata.get(KEY, {}).get("message")
    body = _("Write on the card: %s") % message if message else _("Leave the card blank.")
    packers = getattr(settings, "GIFT_WRAP_EMAIL", settings.DEFAULT_FROM_EMAIL)
    # A signal can come twice. The order's number lets its reader tell.
    send_mail(_("Gift-wrap order %s") % order.pk, body, None, [packers])
