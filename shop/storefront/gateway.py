"""Going to a gateway's page, and coming back from it."""

import logging

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect

from shop.payments import charges, gateways
from shop.payments.gateways import Kind
from shop.payments.models import Payment, Status

logger = logging.getLogger(__name__)

#: The most gateway calls that one page waits for. The sweep settles any others.
LOOKED_UP = 2


def onward(payments: QuerySet[Payment], otherwise: str) -> HttpResponse:
    """To where a payment must be finished, if there is one."""
    waiting = payments.filter(status=Status.PENDING).exclude(action_url="").last()
    return redirect(waiting.action_url if waiting else otherwise)


def look_up(payments: QuerySet[Payment]) -> None:
    """Ask after pending card payments, for a buyer who is back before the gateway's webhook."""
    cards = [gateway.name for gateway in gateways.configured() if gateway.kind == Kind.CARD]
    pending = payments.filter(status=Status.PENDING, gateway__in=cards).order_by("-pk")
    for pk in list(pending.values_list("pk", flat=True)[:LOOKED_UP]):
        try:
            charges.settle(pk)
        except Exception:
            # A gateway raises whenever the outcome is unknown. The page shows it as pending.
            logger.exception("Payment %s could not be looked up", pk)
