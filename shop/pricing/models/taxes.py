from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _
from django_countries.fields import CountryField

from shop.pricing.regions import region_code
from shop.sales.models import STANDARD_TAX_CLASS, Product, TaxClass, TaxClassField


class TaxRate(models.Model):
    """A region's rate takes the place of its country's, so it is the whole rate for that region."""

    country = CountryField()
    region = models.CharField(
        max_length=100, blank=True, help_text=_("Its name or ISO code. Empty: the whole country.")
    )
    tax_class = TaxClassField(default=STANDARD_TAX_CLASS)
    percent = models.DecimalField(
        max_digits=7, decimal_places=4, validators=[MinValueValidator(0), MaxValueValidator(100)]
    )
    on_shipping = models.BooleanField(
        default=True, help_text=_("For the standard class: shipping is taxed at this rate too.")
    )

    class Meta:
        ordering = ["country", "region", "tax_class"]
        constraints = [
            models.UniqueConstraint(fields=["country", "region", "tax_class"], name="one_tax_rate")
        ]

    def __str__(self) -> str:
        return " ".join(filter(None, [str(self.country), self.region, self.tax_class]))

    def clean(self) -> None:
        if self.region:
            code = region_code(str(self.country), self.region)
            if code is None:
                raise ValidationError({"region": _("Give a region of that country, such as CA.")})
            self.region = code


def counted_tax_classes() -> models.QuerySet[TaxClass]:
    """The listed classes, each with how many `rates` and `products` it has."""

    def count(rows: models.QuerySet[TaxRate] | models.QuerySet[Product]) -> models.Subquery:
        own = rows.filter(tax_class=models.OuterRef("name")).order_by()
        return models.Subquery(own.values(count=models.Func("pk", function="COUNT")))

    return TaxClass.objects.annotate(
        rates=count(TaxRate.objects.all()), products=count(Product.objects.all())
    )
