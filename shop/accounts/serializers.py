"""An address, in a request or a response."""

from rest_framework import serializers

from shop.accounts.models import Address
from shop.core.serializers import Country


class PostalSerializer(serializers.ModelSerializer):
    country = Country()

    class Meta:
        model = Address
        fields = list(Address.FIELDS)
