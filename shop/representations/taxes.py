"""The tax on a quote or an order."""

from rest_framework import serializers

from shop.core.serializers import Money
from shop.pricing.tax.parts import Relief


class LevySerializer(serializers.Serializer):
    name = serializers.CharField(source="label")
    percent = serializers.DecimalField(7, 4, normalize_output=True)
    amount = Money()


class TaxedSerializer(serializers.Serializer):
    taxes = LevySerializer(source="levies", many=True, help_text="The parts of the tax.")
    tax_relief = serializers.ChoiceField(Relief.values, allow_blank=True, help_text="Why untaxed.")
    tax_deducted = Money(help_text="Tax in the prices that this buyer does not pay.")
