from uuid import uuid4

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from shop.core import money
from shop.core.fields import MoneyField
from shop.core.site_url import absolute_url

BANK_TRANSFER = "bank_transfer"


class Status(models.TextChoices):
    PENDING = "pending", _("Pending")
    SUCCEEDED = "succeeded", _("Succeeded")
    FAILED = "failed", _("Failed")
    CANCELLED = "cancelled", _("Cancelled")


class SavedMethod(models.Model):
    """A card or wallet that a gateway keeps for a customer. The shop knows only its reference."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="saved_methods")
    gateway = models.CharField(max_length=20)
    reference = models.CharField(max_length=255)
    label = models.CharField(max_length=100)
    is_active = models.BooleanField(default=True)

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(fields=["user", "gateway", "reference"], name="saved_once")
        ]

    def __str__(self) -> str:
        return self.label


def _unsuccessful(name: str) -> models.Index:
    """Of all statuses, SQLite would prefer it to better ones. It matches `OR`, and not `IN`."""
    statuses = [("status", each) for each in Status.values if each != Status.SUCCEEDED]
    condition = models.Q(*statuses, _connector=models.Q.OR)
    return models.Index(fields=["status", "id"], condition=condition, name=f"unsuccessful_{name}")


class Transfer(models.Model):
    """What money coming in and money going back have in common."""

    #: Unguessable and unique across shops, so a gateway can take it as the idempotency key.
    key = models.UUIDField(default=uuid4, unique=True, editable=False)
    gateway = models.CharField(max_length=20)
    method = models.ForeignKey(SavedMethod, models.PROTECT, null=True, related_name="+")
    label = models.CharField(_("paid by"), max_length=100)
    amount = MoneyField()
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    reference = models.CharField(
        _("gateway's reference"), max_length=255, blank=True, db_index=True
    )
    failure = models.CharField(max_length=255, blank=True)
    #: The member of staff who recorded the outcome of a bank transfer.
    recorded_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    created = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        abstract = True
        ordering = ["pk"]
        constraints = [
            models.CheckConstraint(condition=models.Q(amount__gt=0), name="%(class)s_is_positive")
        ]


class Payment(Transfer):
    """One attempt to take money for a `purpose`, such as "order", and its `subject`, that order."""

    purpose = models.CharField(max_length=20)
    subject = models.BigIntegerField()
    customer = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="payments"
    )
    email = models.EmailField()
    description = models.CharField(max_length=200)
    #: The page on which the customer ends up after paying.
    return_path = models.CharField(max_length=200)
    #: Takes the place of the subject's earlier payments, which go back once it succeeds.
    replaces = models.BooleanField(default=False)
    save_method = models.BooleanField(default=False)
    #: Where the customer must go to finish paying.
    action_url = models.URLField(max_length=2000, blank=True)
    expires = models.DateTimeField()
    #: Begun while the customer was away, as the difference of an exchange is.
    off_session = models.BooleanField(default=False)
    #: The gateway could not be read when it was last asked, so it may have been paid.
    in_doubt = models.BooleanField(default=False)
    #: The gateway has said that it takes days. See `Outcome.clearing`.
    clearing = models.BooleanField(default=False)
    #: The gateway turned it down as less than it can charge.
    too_small = models.BooleanField(default=False)
    #: The customer's bank account, for what goes back by transfer.
    refund_account = models.CharField(_("customer's bank account"), max_length=200, blank=True)

    FOUND_BY = ("description", "email")

    class Meta(Transfer.Meta):
        indexes = [
            models.Index(fields=["purpose", "subject"]),
            _unsuccessful("payments"),
            models.Index(
                fields=["id"], condition=models.Q(in_doubt=True), name="payments_in_doubt"
            ),
        ]
        permissions = [("receive_payment", _("Can mark a bank transfer as paid"))]

    def __str__(self) -> str:
        return f"{self.description}, {self.label}"

    @property
    def is_clearing(self) -> bool:
        return self.clearing and self.status == Status.PENDING

    @property
    def return_url(self) -> str:
        """Where a gateway sends the customer back to. It leads on to `return_path`."""
        return absolute_url(reverse("payment_return", args=[self.key]))

    @property
    def admin_url(self) -> str:
        return absolute_url(reverse("admin:payments_payment_change", args=[self.pk]))


class Refund(Transfer):
    """Part of a payment going back, through the gateway that took it or through another."""

    payment = models.ForeignKey(Payment, models.PROTECT, related_name="refunds")
    #: Set if the customer's bank took the money back, at the end of that dispute.
    dispute = models.ForeignKey("Dispute", models.PROTECT, null=True, related_name="refunds")

    class Meta(Transfer.Meta):
        indexes = [_unsuccessful("refunds")]
        permissions = [("send_refund", _("Can mark a refund as sent"))]

    def __str__(self) -> str:
        return f"{self.payment.description}, {self.label}"

    @property
    def awaits_transfer(self) -> bool:
        return self.gateway == BANK_TRANSFER and self.status == Status.PENDING

    @property
    def is_held(self) -> bool:
        """Whether it waits for a dispute. During an inquiry the card can still be refunded."""
        if self.status != Status.PENDING or self.reference:
            return False
        stages = [Dispute.Stage.OPEN] if self.gateway == self.payment.gateway else Dispute.UNDECIDED
        return any(each.status in stages for each in self.payment.disputes.all())

    @property
    def remark(self) -> str:
        """For staff: where a transfer is to go, or what a dispute has to do with it."""
        if self.dispute_id:
            return gettext("Taken back by the bank, after a dispute.")
        if self.is_held:
            return gettext("The payment is disputed. Send nothing until it is decided.")
        if not self.awaits_transfer:
            return ""
        if account := self.payment.refund_account:
            return gettext("The customer's bank account: %s") % account
        return gettext("The customer has given no bank account yet.")


class Dispute(models.Model):
    """A cardholder has asked their bank about a payment, or asked it for the money back."""

    class Stage(models.TextChoices):
        INQUIRY = "inquiry", _("Inquiry")
        OPEN = "open", _("Disputed")
        WON = "won", _("Dispute won")
        LOST = "lost", _("Dispute lost")
        DROPPED = "dropped", _("Inquiry closed")

    UNDECIDED = (Stage.INQUIRY, Stage.OPEN)

    payment = models.ForeignKey(Payment, models.PROTECT, related_name="disputes")
    reference = models.CharField(max_length=255, unique=True)
    status = models.CharField(max_length=10, choices=Stage)
    amount = MoneyField()
    reason = models.CharField(max_length=100, blank=True)
    respond_by = models.DateTimeField(null=True)
    #: What it took out of the deposit, or had credited for shipped goods. A win puts that back.
    deducted = MoneyField(default=0)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.payment.description}, {self.get_status_display()}"

    @property
    def summary(self) -> str:
        parts = [self.get_status_display(), money.display(self.amount), self.reason]
        return ", ".join(filter(None, parts))

    @property
    def is_undecided(self) -> bool:
        return self.status in self.UNDECIDED

    @property
    def is_over_in_favour(self) -> bool:
        """Whether the shop keeps the money."""
        return self.status in (self.Stage.WON, self.Stage.DROPPED)
