"""Errors, all in one shape."""

from typing import Any

from django.core.exceptions import RequestDataTooBig, SuspiciousOperation, ValidationError
from django.utils.translation import gettext as _
from drf_standardized_errors.handler import ExceptionHandler
from rest_framework import exceptions, serializers

from shop.core import outages
from shop.core.errors import ShopError


class FaultSerializer(serializers.Serializer):
    code = serializers.CharField(help_text="Stable, for programs.")
    detail = serializers.CharField(help_text="What is wrong, and what to do next.")
    attr = serializers.CharField(allow_null=True, help_text="The field at fault.")


class ErrorSerializer(serializers.Serializer):
    type = serializers.ChoiceField(["validation_error", "client_error", "server_error"])
    errors = FaultSerializer(many=True)  # type: ignore[assignment]


class Handler(ExceptionHandler):
    def convert_known_exceptions(self, exc: Exception) -> Exception:
        match exc:
            case ShopError():
                detail = {exc.field: exc.message} if exc.field else exc.message
                return _refusal(exc.status, exc.code, detail)
            case ValidationError():
                return exceptions.ValidationError(serializers.as_serializer_error(exc))
            case RequestDataTooBig():
                return _refusal(413, "too_large", _("The request is too large. Send less."))
            case SuspiciousOperation():
                return _refusal(400, "bad_request", str(exc))
            case _ if outages.behind(exc):
                advice = _(
                    "The shop is unavailable just now. Try again in a moment. "
                    "If you were paying, check your orders first, so that you don’t pay twice."
                )
                return _refusal(503, "unavailable", advice)
        return super().convert_known_exceptions(exc)


def _refusal(status: int, code: str, detail: Any) -> exceptions.APIException:
    refusal = (exceptions.ValidationError if status == 400 else exceptions.APIException)(
        detail, code
    )
    refusal.status_code = status
    if status == 401:
        refusal.auth_header = "Bearer"  # type: ignore[attr-defined]
    return refusal
