"""How a request names a way to pay."""

from collections.abc import Mapping
from typing import Any

from rest_framework import serializers

from shop.accounts.models import User
from shop.core.serializers import Id
from shop.payments import gateways, sources
from shop.payments.gateways import Kind
from shop.payments.sources import Source


class PaymentChoice(serializers.ChoiceField):
    """One of `sources.CHOICES`, or the name of one of this shop's gateways."""

    def __init__(self, *, deposit: bool = True, gift_card: bool = False, **options: Any) -> None:
        """Without `deposit` it is for a top-up, which has no delivery to be paid on either.

        With `gift_card` it is for a cart, whose gift cards may pay it all.
        """
        left_out = () if deposit else (Kind.DEPOSIT, Kind.CASH_ON_DELIVERY)
        offered = [each for each in sources.CHOICES if each not in left_out]
        super().__init__(offered + [Kind.GIFT_CARD.value] * gift_card, **options)

    def bind(self, field_name: str, parent: serializers.BaseSerializer) -> None:
        # Not at import, which would load each gateway's SDK for every command.
        super().bind(field_name, parent)
        found = [each for each in gateways.configured() if each.kind == Kind.CARD]
        self.choices = [*self.choices, *map(sources.choice_of, found)]
        # In drf-spectacular's way, from which a model and the chat's forms both take the names.
        names = [f"* `{sources.choice_of(each)}` - {each.label}" for each in found]
        self.help_text = "\n".join([str(self.help_text or ""), *names]).strip()

    def to_internal_value(self, data: Any) -> Any:
        """A name holds wherever its gateway stands in the list, also if `card` means the same."""
        return data if gateways.find(data) else super().to_internal_value(data)


class PayWithSerializer(serializers.Serializer):
    payment = PaymentChoice(
        help_text="`deposit`: prepaid balance. `card`: gives a link to pay.",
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
