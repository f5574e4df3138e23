"""How a request names a way to pay."""

from collections.abc import Mapping
from typing import Any

from rest_framework import serializers

from shop.accounts.models import User
from shop.core.serializers import Id
from shop.payments import sources
from shop.payments.gateways import Kind
from shop.payments.sources import Source


class PayWithSerializer(serializers.Serializer):
    payment = serializers.ChoiceField(
        sources.CHOICES,
        help_text="`deposit`: prepaid or gift balance. `card`: gives a link to pay.",
    )
    saved_method = Id(required=False, help_text="With `saved`: its id.")


#: Tells a form where to find the choices for `saved_method`.
SAVED_METHODS = {"saved_method": "saved_methods_list"}


def source_of(user: User | None, data: Mapping[str, Any]) -> Source | None:
    """The source that a body names, through any of the serializers above."""
    if data.get("refund_to") == Kind.DEPOSIT:
        return sources.choose(user, Kind.DEPOSIT)
    if "payment" in data or "saved_method" in data:
        choice = data.get("payment", sources.SAVED)
        save = data.get("save_card", False)
        return sources.choose(user, choice, data.get("saved_method"), save=save)
    return None
