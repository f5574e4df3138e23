"""The page that a gateway sends its customer back to."""

import logging
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from shop.core.rates import RateLimit
from shop.payments import charges
from shop.payments.models import Payment

logger = logging.getLogger(__name__)

LOOKS = RateLimit("payment-returns", 20)


@never_cache
@require_safe
def back(request: HttpRequest, key: UUID) -> HttpResponse:
    """Ask the gateway at once, so that the next page is right before any webhook has come."""
    payment = get_object_or_404(Payment, key=key)
    try:
        LOOKS.spend(key.hex)
        charges.refresh(payment)
    except Exception as error:
        # The payment's job will find out. Someone who has just paid must not see an error.
        logger.warning("Payment %s was not looked up on return: %r", payment.pk, error)
    return redirect(payment.return_path)


urlpatterns = [path("<uuid:key>/", back, name="payment_return")]
