"""An address, in a request or a response."""

from typing import Any

from rest_framework import serializers

from shop.accounts import addresses
from shop.accounts.models import Address
from shop.core.serializers import Country


class PostalSerializer(serializers.ModelSerializer):
    country = Country()

    class Meta:
        model = Address
        fields = list(Address.FIELDS)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """A part of an address is checked with the rest of it, when it is saved."""
        if self.partial:
            return attrs
        try:
            return attrs | addresses.checked(attrs)
        except addresses.BadAddress as refusal:
            raise serializers.ValidationError(refusal.faults) from None
