from django.db import models
from django.utils.translation import gettext_lazy as _
from django_countries.fields import CountryField

from shop.core.fields import MoneyField


class ShippingZone(models.Model):
    name = models.CharField(max_length=100)
    countries = CountryField(
        multiple=True, blank=True, help_text=_("Empty: every country that is in no other zone.")
    )

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class ShippingMethod(models.Model):
    zone = models.ForeignKey(ShippingZone, models.CASCADE, related_name="methods")
    name = models.CharField(max_length=100, help_text=_("Such as “Express, 1 to 2 days”."))
    price = MoneyField(default=0, help_text=_("For each order."))
    per_kg = MoneyField(default=0, help_text=_("Added for each kilogram, or part of one."))
    max_grams = models.PositiveIntegerField(
        null=True, blank=True, help_text=_("Not offered for heavier orders.")
    )
    free_above = MoneyField(
        null=True, blank=True, help_text=_("Free once the items, after discounts, reach this.")
    )

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name
