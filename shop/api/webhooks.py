"""Where gateways send their news."""

from typing import Any

from django.urls import path
from django.utils.translation import gettext as _
from rest_framework.request import Request
from rest_framework.views import APIView

from shop.api.endpoints import ANYONE, Endpoint, operation
from shop.core.errors import NotFound
from shop.payments import gateways


class Webhook(Endpoint):
    authentication_classes = ()
    throttle_classes = ()

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        # The sender proves itself by its signature, and has no CSRF token.
        APIView.initial(self, request, *args, **kwargs)

    @operation("webhooks_receive", "Gateway's webhook", access=ANYONE, effect="hidden")
    def post(self, gateway: str) -> None:
        """Takes a signed event from a payment gateway, such as `stripe`."""
        if (sender := gateways.find(gateway)) is None:
            raise NotFound(_("This shop has no such gateway. Check the webhook's address."))
        sender.hear(self.request.body, self.request.headers)


urlpatterns = [path("webhooks/<slug:gateway>/", Webhook.as_view())]
