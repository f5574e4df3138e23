import base64
import secrets
from urllib.parse import urlsplit

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

MANAGE = "webhooks.manage_webhooks"


class EventType(models.TextChoices):
    ORDER_PLACED = "order.placed", _("An order is placed, paid or not")
    ORDER_PAID = "order.paid", _("An order is paid")
    ORDER_CHANGED = "order.changed", _("An order changes, as in its items or address")
    ORDER_SHIPPED = "order.shipped", _("A parcel is shipped")
    ORDER_DELIVERED = "order.delivered", _("All of an order is delivered")
    ORDER_CANCELLED = "order.cancelled", _("An order is cancelled or expires")
    ORDER_REFUNDED = "order.refunded", _("A refund is sent")
    RETURN_REQUESTED = "return.requested", _("A return is requested")
    RETURN_APPROVED = "return.approved", _("A return is approved")
    RETURN_REJECTED = "return.rejected", _("A return is rejected")
    RETURN_CANCELLED = "return.cancelled", _("A return is cancelled")
    RETURN_ARRIVED = "return.arrived", _("Returned items arrive")
    RETURN_SETTLED = "return.settled", _("Returned items are paid out or exchanged")
    RETURN_CHANGED = "return.changed", _("A return changes in kind or quantity")
    STOCK_CHANGED = "stock.changed", _("Stock moves")
    PRODUCT_CREATED = "product.created", _("A product is created")
    PRODUCT_CHANGED = "product.changed", _("A product changes")
    PRODUCT_DELETED = "product.deleted", _("A product is deleted")
    TEST = "webhook.test", _("A test")


def new_secret() -> str:
    return f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"


class Webhook(models.Model):
    """A receiver's address, and what it is told of."""

    name = models.CharField(max_length=100, help_text=_("Who receives it, such as “Warehouse”."))
    url = models.CharField(_("address"), max_length=2000)
    events = models.JSONField(default=list)
    secret = models.CharField(max_length=60, default=new_secret, editable=False)
    #: After a change of secret, the one before signs too, until its receiver has had time.
    old_secret = models.CharField(max_length=60, blank=True, editable=False)
    old_secret_ends = models.DateTimeField(null=True, editable=False)
    #: While it is off, its deliveries are still stored, and wait.
    is_on = models.BooleanField(default=True, editable=False)
    off_because = models.TextField(blank=True, editable=False)
    #: The tries that have failed since the last success, and when the first of them did.
    failures = models.PositiveIntegerField(default=0, editable=False)
    failing_since = models.DateTimeField(null=True, editable=False)
    rests_until = models.DateTimeField(default=timezone.now, editable=False)
    #: Until then one thread, of any process, has the sending to itself.
    leased_until = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["pk"]
        default_permissions = ()
        permissions = [
            ("manage_webhooks", _("Can set up webhooks, which send out customers' data"))
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def host(self) -> str:
        """All of the address that is safe to show around: its path is often a secret."""
        return urlsplit(self.url).hostname or ""

    @property
    def has_two_secrets(self) -> bool:
        return self.old_secret_ends is not None and timezone.now() < self.old_secret_ends


class Delivery(models.Model):
    """One event for one webhook, with the outcome of its last try."""

    class Status(models.TextChoices):
        PENDING = "pending", _("Waiting")
        DELIVERED = "delivered", _("Delivered")
        FAILED = "failed", _("Not delivered")

    #: With a constraint, deleting a webhook could fail a sale that is being told to it.
    webhook = models.ForeignKey(
        Webhook, models.CASCADE, related_name="deliveries", db_constraint=False
    )
    #: Its `webhook-id`. Unlike a row's id, none is given out again after a restore.
    key = models.CharField(max_length=40)
    event = models.CharField(max_length=20, choices=EventType)
    #: The lowest go first, so that no order waits behind an import.
    rank = models.PositiveSmallIntegerField(default=0)
    order = models.BigIntegerField(null=True)
    product = models.BigIntegerField(null=True)
    #: A product's is empty until its first try.
    body = models.TextField(blank=True)
    created = models.DateTimeField(default=timezone.now, db_index=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    #: None unless it is pending.
    due = models.DateTimeField(null=True)
    tries = models.PositiveSmallIntegerField(default=0)
    tried = models.DateTimeField(null=True)
    milliseconds = models.PositiveIntegerField(null=True)
    #: The reply's HTTP status and how it began. With no status, why there was no reply.
    reply_status = models.PositiveSmallIntegerField(null=True)
    reply = models.TextField(blank=True)

    class Meta:
        default_permissions = ()
        verbose_name = _("webhook delivery")
        verbose_name_plural = _("webhook deliveries")
        indexes = [
            models.Index(
                fields=["webhook", "rank", "due", "id"],
                condition=models.Q(due__isnull=False),
                name="deliveries_in_line",
            ),
            models.Index(
                fields=["order"], condition=models.Q(order__isnull=False), name="delivery_by_order"
            ),
        ]

    def __str__(self) -> str:
        return self.event
