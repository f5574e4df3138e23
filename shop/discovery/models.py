from django.db import models
from django.utils.translation import gettext_lazy as _

from shop.sales.models import Product


class Companion(models.Model):
    """A product that several people have bought in one order with another."""

    product = models.ForeignKey(Product, models.CASCADE, related_name="+")
    other = models.ForeignKey(Product, models.CASCADE, related_name="+")
    buyers = models.PositiveIntegerField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.product_id}, {self.other_id}"


class Tally(models.Model):
    """How far the sales have been counted. Delete its one row to have them counted again."""

    last_document = models.BigIntegerField(default=0)

    class Meta:
        default_permissions = ()
        verbose_name_plural = "tallies"

    def __str__(self) -> str:
        return str(self.last_document)


class MissedSearch(models.Model):
    """A day's searches for one thing that had no good result. Nothing says who made them."""

    day = models.DateField()
    words = models.CharField(max_length=100)
    #: As people read them.
    filters = models.CharField(max_length=100, blank=True)
    #: How often it gave no product, and how often only near matches.
    nothing = models.PositiveIntegerField(default=0)
    near = models.PositiveIntegerField(default=0)

    class Meta:
        default_permissions = ("view",)
        verbose_name = _("search with no good result")
        verbose_name_plural = _("searches with no good result")
        constraints = [
            models.UniqueConstraint(fields=["day", "words", "filters"], name="missed_once_a_day")
        ]

    def __str__(self) -> str:
        return self.words
