import re

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_countries.fields import CountryField
from stdnum.eu import vat

from shop.pricing.models.taxes import listed_region


class TaxExemption(models.Model):
    """A VAT number that staff have accepted from a customer or, without one, their exemption."""

    customer = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="tax_exemptions"
    )
    vat_number = models.CharField(
        _("VAT number"),
        max_length=30,
        blank=True,
        help_text=_("Accepts it for reverse charge. Empty: the customer is exempt from tax."),
    )
    country = CountryField(blank=True, help_text=_("Where they are exempt. Empty: everywhere."))
    region = models.CharField(
        max_length=100, blank=True, help_text=_("Its name or ISO code. Empty: the whole country.")
    )
    evidence = models.CharField(
        max_length=200, blank=True, help_text=_("Such as the number of a certificate or a check.")
    )
    created = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["customer", "vat_number", "country", "region"], name="exempt_once"
            )
        ]

    def __str__(self) -> str:
        return f"{self.customer}: {self.scope}"

    @property
    def scope(self) -> str:
        if self.vat_number:
            return gettext("Reverse charge for %s") % self.vat_number
        place = " ".join(filter(None, [str(self.country), self.region]))
        return gettext("Exempt in %s") % place if place else gettext("Exempt everywhere")

    def clean(self) -> None:
        self.region = listed_region(str(self.country), self.region)
        if not self.vat_number:
            return
        self.vat_number = compact_vat_number(self.vat_number)
        # A number holds wherever the goods go.
        self.country = self.region = ""
        if not vat.is_valid(self.vat_number) or self.vat_number.startswith(("EU", "IM")):
            message = _("That is no EU VAT number. Give it with its country, as in DE136695976.")
            raise ValidationError({"vat_number": message})


def compact_vat_number(text: str) -> str:
    return re.sub("^GR", "EL", re.sub(r"[\W_]", "", text).upper())
