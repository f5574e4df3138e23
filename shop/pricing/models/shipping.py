import re
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator
from django.db import models
from django.template.defaultfilters import truncatechars
from django.utils.translation import gettext_lazy as _
from django_countries import countries
from django_countries.fields import CountryField

from shop.accounts import addresses, postcodes, regions
from shop.core.fields import MoneyField
from shop.pricing.delivery import MAX_DAYS, Pickup

MAX_POSTCODES = 20_000


class ShippingZone(models.Model):
    """An address is served by the most specific zone that it lies in."""

    name = models.CharField(max_length=100)
    countries = CountryField(
        multiple=True, blank=True, help_text=_("Empty: every country that is in no other zone.")
    )
    regions = models.CharField(
        max_length=2000, blank=True, help_text=_("Only these, such as “Alaska, Hawaii”.")
    )
    postcodes = models.TextField(
        blank=True, help_text=_("Only these, such as “90210, 90001...90099, 972*”.")
    )

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        faults: dict[str, Any] = {}
        for name, tidy in (("regions", self._tidy_regions), ("postcodes", self._tidy_postcodes)):
            if not getattr(self, name).strip():
                setattr(self, name, "")
            elif len(self.countries) != 1:
                faults[name] = _("Choose one country for a zone that covers only a part of it.")
            else:
                try:
                    setattr(self, name, tidy(str(self.countries[0])))
                except ValueError as fault:
                    faults[name] = str(fault)
        if faults:
            raise ValidationError(faults)

    @property
    def region_codes(self) -> list[str]:
        return [each.strip() for each in re.split(r"[,;\n]", self.regions) if each.strip()]

    @property
    def where(self) -> str:
        """As a shopper would read it. The zone's name is for staff."""
        codes = [str(each) for each in self.countries]
        names = ", ".join(str(countries.name(code)) for code in codes)
        parts = [regions.name_of(codes[0], each) for each in self.region_codes]
        parts += self.postcodes.splitlines()
        whole = f"{names}: {', '.join(parts)}" if parts else names
        return truncatechars(whole, 160) or str(_("Everywhere else"))

    def _tidy_regions(self, country: str) -> str:
        if "region" not in addresses.layout(country).used or not regions.listed(country):
            raise ValueError(_("Addresses in that country name no region. Use postcodes instead."))
        codes = {each: regions.region_code(country, each) for each in self.region_codes}
        if unknown := [name for name, code in codes.items() if not code]:
            raise ValueError(_("That country has no region “%s”.") % unknown[0][:50])
        return ", ".join(dict.fromkeys(filter(None, codes.values())))

    def _tidy_postcodes(self, country: str) -> str:
        if "postcode" not in addresses.layout(country).used:
            raise ValueError(_("Addresses in that country have no postcode."))
        if len(postcodes.patterns(self.postcodes)) > MAX_POSTCODES:
            raise ValueError(_("List at most %s postcodes. Ranges save room.") % MAX_POSTCODES)
        return self.postcodes.strip()


class ShippingMethod(models.Model):
    """A way to deliver to a zone, or a place where those in the zone may collect."""

    zone = models.ForeignKey(ShippingZone, models.CASCADE, related_name="methods")
    name = models.CharField(max_length=100, help_text=_("Such as “Standard” or “Express”."))
    price = MoneyField(default=0, help_text=_("For each order."))
    per_kg = MoneyField(default=0, help_text=_("Added for each kilogram, or part of one."))
    max_grams = models.PositiveIntegerField(
        null=True, blank=True, help_text=_("Not offered for heavier orders.")
    )
    free_above = MoneyField(
        null=True, blank=True, help_text=_("Free once the items, after discounts, reach this.")
    )
    min_days = models.PositiveSmallIntegerField(
        _("fewest days"),
        null=True,
        blank=True,
        validators=[MaxValueValidator(MAX_DAYS)],
        help_text=_("Working days from payment, with packing."),
    )
    max_days = models.PositiveSmallIntegerField(
        _("most days"), null=True, blank=True, validators=[MaxValueValidator(MAX_DAYS)]
    )

    is_pickup = models.BooleanField(_("pick-up"), default=False)
    pickup_line1 = models.CharField(_("street address"), max_length=200, blank=True)
    pickup_city = models.CharField(_("city"), max_length=100, blank=True)
    pickup_region = models.CharField(_("state or region"), max_length=100, blank=True)
    pickup_postcode = models.CharField(_("postcode"), max_length=20, blank=True)
    pickup_country = CountryField(_("country"), blank=True)
    pickup_instructions = models.TextField(
        _("instructions"), max_length=1000, blank=True, help_text=_("Such as the opening hours.")
    )

    PLACE = ("line1", "city", "region", "postcode", "country")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        faults: dict[str, Any] = self._tidy_place() if self.is_pickup else {}
        if self.days and self.days[0] > self.days[1]:
            faults["max_days"] = _("Give at least as many as the fewest days.")
        if faults:
            raise ValidationError(faults)

    @property
    def days(self) -> tuple[int, int] | None:
        """Either number alone stands for both."""
        given = [each for each in (self.min_days, self.max_days) if each is not None]
        return (given[0], given[-1]) if given else None

    @property
    def pickup(self) -> Pickup | None:
        if not self.is_pickup:
            return None
        return Pickup(**self._place(), instructions=self.pickup_instructions)

    def _place(self) -> dict[str, str]:
        return {name: str(getattr(self, f"pickup_{name}")) for name in self.PLACE}

    def _tidy_place(self) -> dict[str, str]:
        faults = {} if self.pickup_line1 else {"line1": str(_("Say where orders are collected."))}
        try:
            place = addresses.checked(self._place())
            self.pickup_region, self.pickup_postcode = place["region"], place["postcode"]
        except addresses.BadAddress as refusal:
            faults |= refusal.faults
        return {f"pickup_{name}": fault for name, fault in faults.items()}
