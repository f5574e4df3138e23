from django.core.validators import URLValidator
from django.db import models
from django.db.models.functions import Upper
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from shop.orders.models.lines import OrderLine
from shop.orders.models.orders import Order

MAX_LINK = 500


class Parcel(models.Model):
    class Status(models.TextChoices):
        SHIPPED = "shipped", _("Shipped")
        IN_TRANSIT = "in_transit", _("In transit")
        OUT_FOR_DELIVERY = "out_for_delivery", _("Out for delivery")
        DELAYED = "delayed", _("Delayed")
        LOST = "lost", _("Lost")
        DELIVERED = "delivered", _("Delivered")

    order = models.ForeignKey(Order, models.CASCADE, related_name="parcels")
    carrier = models.CharField(max_length=100, blank=True)
    tracking_number = models.CharField(max_length=100, blank=True)
    tracking_url = models.URLField(
        max_length=MAX_LINK, blank=True, validators=[URLValidator(["http", "https"])]
    )
    status = models.CharField(max_length=20, choices=Status, default=Status.SHIPPED)
    delivered = models.DateTimeField(null=True)
    #: Whether it counts as delivered only because there was no news of it.
    is_assumed = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(Upper("tracking_number"), name="parcel_by_tracking_number")]

    def __str__(self) -> str:
        return f"{self.carrier} {self.tracking_number}".strip() or str(_("Parcel"))

    def get_status_display(self) -> str:  # type: ignore[no-redef]
        return self.order.word_for(self.Status(self.status))

    @property
    def contents(self) -> str:
        """Where a shipment took several boxes, the first lists all that is in them."""
        return ", ".join(map(str, self.lines.all())) or str(_("a further box"))

    @property
    def description(self) -> str:
        """With what is in it, by which people tell an order's parcels apart."""
        return f"{self}: {self.contents}"

    @property
    def is_awaited(self) -> bool:
        """On its way, with something in it that has not been refunded."""
        if self.delivered:
            return False
        lines = [row.line for row in self.lines.all()] or self.order.lines.all()
        return any(line.shipped > line.returned for line in lines)


class ParcelLine(models.Model):
    parcel = models.ForeignKey(Parcel, models.CASCADE, related_name="lines")
    line = models.ForeignKey(OrderLine, models.PROTECT, related_name="+")
    quantity = models.PositiveIntegerField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.quantity} × {self.line}"


class ParcelEvent(models.Model):
    parcel = models.ForeignKey(Parcel, models.CASCADE, related_name="timeline")
    status = models.CharField(max_length=20, choices=Parcel.Status)
    note = models.CharField(max_length=255, blank=True)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.parcel.order.word_for(Parcel.Status(self.status))
