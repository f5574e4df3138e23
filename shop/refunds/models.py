from django.db import models
from django.utils import timezone
from django.utils.functional import cached_property
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from shop.core.fields import MoneyField
from shop.core.models import Shop
from shop.orders.models import Order, OrderLine
from shop.payments.models import SavedMethod
from shop.sales.models import Variant


class Return(models.Model):
    """Units on their way back. No money moves until they have arrived and staff settle them."""

    class Kind(models.TextChoices):
        RETURN = "return", _("Return")
        EXCHANGE = "exchange", _("Exchange")
        WITHDRAWAL = "withdrawal", _("Withdrawal")

    class Status(models.TextChoices):
        REQUESTED = "requested", _("Requested")
        APPROVED = "approved", _("Approved")
        #: Some or all of it is back, and waits for someone who may pay out.
        ARRIVED = "arrived", _("Arrived, not yet settled")
        RECEIVED = "received", _("Received")
        REJECTED = "rejected", _("Rejected")
        CANCELLED = "cancelled", _("Cancelled")

    OPEN = (Status.REQUESTED, Status.APPROVED, Status.ARRIVED)
    STANDING = (*OPEN, Status.RECEIVED)

    order = models.ForeignKey(Order, models.PROTECT, related_name="returns")
    kind = models.CharField(max_length=10, choices=Kind)
    status = models.CharField(
        max_length=10, choices=Status, default=Status.REQUESTED, db_index=True
    )
    reason = models.CharField(max_length=500, blank=True)
    #: What staff told the customer.
    answer = models.CharField(max_length=500, blank=True)
    #: The gateway that settles it. Empty: the way the order was paid.
    gateway = models.CharField(max_length=20, blank=True)
    method = models.ForeignKey(SavedMethod, models.PROTECT, null=True, related_name="+")
    #: What the customer gets back. Below zero, an exchange leaves that much to pay.
    refund = MoneyField()
    #: The part of `refund` that has been settled.
    refunded = MoneyField(default=0)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]
        permissions = [
            ("decide_return", _("Can approve, reject and receive a return")),
            ("settle_return", _("Can pay out for a return or an exchange that has arrived")),
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.pk}"

    @property
    def is_open(self) -> bool:
        return self.status in self.OPEN

    @property
    def is_awaited(self) -> bool:
        """Whether the customer has been asked to send something that has not come."""
        asked = self.is_open and self.status != self.Status.REQUESTED
        return asked and any(item.awaited for item in self.items.all())

    @cached_property
    def shop(self) -> Shop:
        return Shop.current()

    @property
    def return_address(self) -> str:
        return self.shop.returns_go_to if self.is_awaited else ""

    @property
    def next_step(self) -> str:
        if self.status == self.Status.REQUESTED:
            return gettext("Staff will answer by email. No money moves until the items are back.")
        if self.return_address:
            return gettext("Send the items. No money moves until they are back.")
        if self.is_awaited:
            return ask_for_address(self.shop)
        return (
            gettext("We have it back, and will write once it is checked.") if self.is_open else ""
        )


class ReturnItem(models.Model):
    request = models.ForeignKey(Return, models.CASCADE, related_name="items")
    line = models.ForeignKey(OrderLine, models.PROTECT, related_name="+")
    quantity = models.PositiveIntegerField()
    #: Of those, how many are back, and for how many of these the money has been settled.
    received = models.PositiveIntegerField(default=0)
    settled = models.PositiveIntegerField(default=0)
    #: Of the unsettled units, how many are back in stock. A rejection takes them out again.
    restocked = models.PositiveIntegerField(default=0)
    #: For an exchange. Its stock is held, and its price fixed, from the request on.
    replacement = models.ForeignKey(Variant, models.PROTECT, null=True, related_name="+")
    replacement_price = MoneyField(null=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.quantity} × {self.line}"

    @property
    def awaited(self) -> int:
        return self.quantity - self.received

    @property
    def unsettled(self) -> int:
        """Units that are back, and wait to be paid out."""
        return self.received - self.settled


class PhotosManager(models.Manager["ReturnPhoto"]):
    def get_queryset(self) -> models.QuerySet["ReturnPhoto"]:
        return super().get_queryset().defer("content")


class ReturnPhoto(models.Model):
    """A JPEG from the customer. As a row it has no public address. See `shop.refunds.evidence`."""

    request = models.ForeignKey(Return, models.CASCADE, related_name="photos")
    digest = models.CharField(max_length=64)
    created = models.DateTimeField(default=timezone.now)
    content = models.BinaryField()

    objects = PhotosManager()

    class Meta:
        ordering = ["pk"]
        default_permissions = ()

    def __str__(self) -> str:
        return gettext("Photo")

    def get_absolute_url(self) -> str:
        return f"/returns/{self.request_id}/photos/{self.pk}/"


def ask_for_address(shop: Shop) -> str:
    """What a customer reads in place of a return address, where the shop has none."""
    if shop.email:
        return gettext("Before you send anything, ask us for the address at %s.") % shop.email
    return gettext("Before you send anything, ask us for the address.")
