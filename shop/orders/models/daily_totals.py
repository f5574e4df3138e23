from django.db import models

from shop.core.fields import MoneyField


class DailyTotal(models.Model):
    """One day's sums, worked out by `shop.orders.daily_totals`. Any row may be deleted."""

    zone = models.CharField(max_length=64)
    day = models.DateField()
    #: Those that got their first invoice.
    orders = models.PositiveIntegerField(default=0)
    invoiced = MoneyField(default=0)
    credited = MoneyField(default=0)
    tax = MoneyField(default=0)
    #: A row for each place, relief and tax, as `daily_totals.TaxRow` has it.
    by_tax = models.JSONField(default=list)
    #: On orders, with any that have failed.
    refunds_begun = MoneyField(default=0)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["zone", "day"], name="added_up_once")]

    def __str__(self) -> str:
        return str(self.day)
