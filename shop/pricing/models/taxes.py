from hashlib import sha256
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models, transaction
from django.utils.translation import gettext_lazy as _
from django_countries.fields import CountryField

from shop.accounts.regions import region_code
from shop.pricing.tax import areas
from shop.pricing.tax.parts import Tax
from shop.sales.models import STANDARD_TAX_CLASS, Product, TaxClass, TaxClassField


class TaxRate(models.Model):
    """Of the rates for an address, one of each priority is charged: the one that names it best."""

    country = CountryField(blank=True, help_text=_("Empty: every country."))
    region = models.CharField(
        max_length=100, blank=True, help_text=_("Its name or ISO code. Empty: the whole country.")
    )
    postcodes = models.TextField(
        blank=True, help_text=_("Such as 90210; 90001...90099; 902*. Empty: all of them.")
    )
    cities = models.TextField(blank=True, help_text=_("With ; between them. Empty: all of them."))
    tax_class = TaxClassField(default=STANDARD_TAX_CLASS)
    name = models.CharField(
        max_length=100, blank=True, help_text=_("Shown on orders and invoices, such as “VAT”.")
    )
    percent = models.DecimalField(
        max_digits=7, decimal_places=4, validators=[MinValueValidator(0), MaxValueValidator(100)]
    )
    priority = models.PositiveSmallIntegerField(
        default=1,
        help_text=_("Rates of different priorities add up. Of one, the most local is charged."),
    )
    compound = models.BooleanField(default=False, help_text=_("Charged on the other taxes too."))
    on_shipping = models.BooleanField(
        default=True, help_text=_("Charged on these goods' share of the shipping too.")
    )
    #: A digest of its place, class and priority, which together are too long for an index.
    identity = models.CharField(max_length=32, unique=True, editable=False)

    class Meta:
        ordering = ["country", "region", "postcodes", "cities", "tax_class", "priority", "pk"]
        indexes = [models.Index(fields=["country", "region"], name="tax_rate_by_region")]

    def __str__(self) -> str:
        place = [str(self.country), self.region, self.postcodes[:30], self.cities[:30]]
        return " ".join(filter(None, [self.name, *place, self.tax_class]))

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.identify()
        with transaction.atomic():
            super().save(*args, **kwargs)
            TaxArea.objects.filter(rate=self).delete()
            TaxArea.objects.bulk_create(TaxArea(rate=self, key=key) for key in self.area_keys())

    @property
    def tax(self) -> Tax:
        return Tax(self.name, self.percent, self.compound, self.on_shipping)

    def area_keys(self) -> set[str]:
        return areas.keys_of(str(self.country), self.region, self.postcodes, self.cities)

    def identify(self) -> None:
        place = [str(self.country), self.region, self.postcodes, *areas.city_names(self.cities)]
        scope = "|".join([self.tax_class, str(self.priority), *place])
        self.identity = sha256(scope.encode()).hexdigest()[:32]

    def clean(self) -> None:
        self.region = listed_region(str(self.country), self.region)
        self.cities = areas.tidy_cities(self.cities)
        try:
            self.postcodes = areas.tidy_postcodes(str(self.country), self.postcodes)
        except ValidationError as error:
            raise ValidationError({"postcodes": error}) from None
        self.identify()
        if TaxRate.objects.filter(identity=self.identity).exclude(pk=self.pk).exists():
            raise ValidationError(
                _(
                    "A rate for that place and class already exists. Change it or, to charge "
                    "both, give this one another priority."
                ),
                code="unique",
            )


class TaxArea(models.Model):
    """The index by which an address finds its rates. Saving a rate keeps it."""

    rate = models.ForeignKey(TaxRate, models.CASCADE, related_name="+")
    key = models.CharField(max_length=140, db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.key


def listed_region(country: str, region: str) -> str:
    """Its code, or empty for the whole country."""
    if region in ("", "*"):
        return ""
    # WooCommerce puts the country before some codes, as in JP13.
    for spelling in (region, region.upper().removeprefix(country)):
        if country and (code := region_code(country, spelling)):
            return code
    raise ValidationError({"region": _("Give a region of that country, such as CA.")})


def rates_found(rates: models.QuerySet[TaxRate], text: str) -> models.QuerySet[TaxRate]:
    """Those that have each word. One of two letters is a country's or a region's code."""
    for word in text.split()[:10]:
        found = models.Q(country=word.upper()) | models.Q(region=word.upper())
        for name in ("postcodes", "cities", "name") if len(word) > 2 else ():
            found |= models.Q(**{f"{name}__icontains": word})
        rates = rates.filter(found)
    return rates


def counted_tax_classes() -> models.QuerySet[TaxClass]:
    """The listed classes, each with how many `rates` and `products` it has."""

    def count(rows: models.QuerySet[TaxRate] | models.QuerySet[Product]) -> models.Subquery:
        own = rows.filter(tax_class=models.OuterRef("name")).order_by()
        return models.Subquery(own.values(count=models.Func("pk", function="COUNT")))

    return TaxClass.objects.annotate(
        rates=count(TaxRate.objects.all()), products=count(Product.objects.all())
    )
