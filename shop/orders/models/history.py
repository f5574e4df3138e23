from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from shop.orders.models.orders import Order


class Event(models.Model):
    """One entry in an order's history."""

    class Role(models.TextChoices):
        CUSTOMER = "customer", _("Customer")
        STAFF = "staff", _("Staff")
        SHOP = "shop", _("Automatic")

    order = models.ForeignKey(Order, models.CASCADE, related_name="history")
    text = models.TextField()
    staff_only = models.BooleanField(default=False)
    #: Written by staff, for staff.
    is_note = models.BooleanField(default=False)
    role = models.CharField(max_length=10, choices=Role)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text
