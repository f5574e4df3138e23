from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from shop.sales.models.catalogue import Variant


class StockAlert(models.Model):
    """Someone waits for a variant. The row goes when they are told that it is back."""

    variant = models.ForeignKey(Variant, models.CASCADE, related_name="alerts")
    email = models.EmailField(db_index=True)
    #: The key of the shopper who asked. Anyone can type any address, so each has their own row.
    holder = models.CharField(max_length=50, db_index=True, editable=False)
    #: The secret in the link that stops it. An address's alerts share one.
    key = models.CharField(max_length=32, db_index=True, editable=False)
    created = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["-pk"]
        verbose_name = _("stock alert")
        verbose_name_plural = _("stock alerts")
        default_permissions = ("view", "delete")
        constraints = [
            models.UniqueConstraint(fields=["variant", "email", "holder"], name="one_alert_each")
        ]

    def __str__(self) -> str:
        return str(self.variant)
